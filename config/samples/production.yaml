# Three zones, of which any one may be lost. Put in your own zones and StorageClass.
apiVersion: kuduoperator.io/v1alpha1
kind: KuduCluster
metadata: {name: production}
spec:
  deletionPolicy: Forbid
  master:
    replicas: 3
    storage: {size: 20Gi, storageClassName: standard}
    resources: {requests: {cpu: "1", memory: 4Gi}, limits: {memory: 4Gi}}
    topologySpreadConstraints:
      - {topologyKey: topology.kubernetes.io/zone, maxSkew: 1, minDomains: 3, whenUnsatisfiable: DoNotSchedule}
  tserver:
    # Every tablet server is in a pool, and inherits the settings here.
    replicas: 0
    storage:
      size: 500Gi
      dataDisks: 2
      storageClassName: standard
      wal: {size: 50Gi}
    resources: {requests: {cpu: "4", memory: 16Gi}, limits: {memory: 16Gi}}
    flags: {maintenance_manager_num_threads: 2}
    # With two in a zone, Kudu can replace a dead server's replicas within that zone.
    pools:
      a: {replicas: 2, zone: zone-1}
      b: {replicas: 2, zone: zone-2}
      c: {replicas: 2, zone: zone-3}
