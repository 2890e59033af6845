# The smallest cluster, for kind, minikube or another Kubernetes on one machine.
# It has no redundancy: tables get one replica, and a restart is a short outage.
apiVersion: kuduoperator.io/v1alpha1
kind: KuduCluster
metadata: {name: demo}
spec:
  # Safe only because all pods share one clock. It also survives a laptop's sleep.
  clock: {source: unsynchronized}
  # Kudu's usual preallocation would take gigabytes for a few tables.
  flags: {log_segment_size_mb: 1, log_container_preallocate_bytes: 1048576}
  master:
    replicas: 1
    storage: {size: 1Gi}
    resources: {requests: {cpu: 50m, memory: 128Mi}, limits: {memory: 512Mi}}
  tserver:
    replicas: 1
    storage: {size: 5Gi}
    resources: {requests: {cpu: 50m, memory: 256Mi}, limits: {memory: 1Gi}}
