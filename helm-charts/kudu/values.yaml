# These values are also the spec of a KuduCluster.

image:
  # An image that is laid out like apache/kudu.
  repository: apache/kudu
  # Quote a tag that looks like a number.
  tag: 1.18.1-ubuntu
  # Pins the image, as sha256:<64 hexadecimal digits>.
  digest: ""
  # Always, IfNotPresent or Never.
  pullPolicy: IfNotPresent
  # Registry credentials, as [{name: my-secret}].
  pullSecrets: []
  # Lets the operator skip a minor version or go back to one. The chart alone ignores it.
  allowUnsupportedVersionChange: false

clock:
  # system: every node's clock is synchronized by NTP.
  # builtin: Kudu asks the servers below itself.
  # unsynchronized: no check, which is only safe when all pods run on one machine.
  source: system
  # The NTP servers of the builtin source, each as host or host:port.
  servers: []

# The DNS domain of the Kubernetes cluster. It cannot be changed later.
clusterDomain: cluster.local

# Kudu flags by name, for both roles, such as {maintenance_manager_num_threads: 4}.
flags: {}

master:
  # 1, 3 or 5. Only the operator can change it later; the chart alone refuses.
  replicas: 3
  # Each master's disk. Only the operator can raise its size later, and the rest is fixed.
  storage:
    # The size of the claim.
    size: 10Gi
    # The access modes of the claim.
    accessModes: [ReadWriteOnce]
    # storageClassName: fast
  ports:
    # For clients and other servers. It cannot be changed later.
    rpc: 7051
    # For the web UI, the metrics and the probes.
    web: 8051
  # CPU and memory of Kudu's container. Empty means 100m and 1Gi. Kudu's memory limit and
  # block cache follow the memory limit, or the request if there is no limit.
  resources: {}
  # Kudu flags for this role. They win over the top-level flags.
  flags: {}
  # Publishing the web UI needs security.web.spnego or external.allowUnauthenticated.
  ui:
    # ClusterIP, NodePort or LoadBalancer. Add nodePort for a fixed port.
    type: ClusterIP
    # Annotations for the Service.
    annotations: {}
    # ingress: {host: master.example.com, className: nginx, tlsSecretName: kudu-tls, annotations: {}}
    # route: {host: master.example.com, gateway: {name: public, namespace: gateways}}
  # Labels that a node must have.
  nodeSelector: {}
  # Taints that the pods tolerate.
  tolerations: []
  # The pods' affinity rules.
  affinity: {}
  # Replaces the default, which spreads the pods over nodes and zones where it can.
  topologySpreadConstraints: []
  # The pods' PriorityClass.
  priorityClassName: ""
  # Further labels for the pods.
  podLabels: {}
  # Further annotations for the pods.
  podAnnotations: {}
  # Merged over the default: user, group and fsGroup 1000, or on OpenShift the platform's choice.
  podSecurityContext: {}
  # Merged over the default: a read-only root and no capabilities.
  securityContext: {}
  # Further environment variables for Kudu's container.
  extraEnv: []
  # Further volumes for the pods.
  extraVolumes: []
  # Further mounts for Kudu's container.
  extraVolumeMounts: []
  # Containers that run before Kudu starts.
  initContainers: []
  # Containers that run beside Kudu.
  sidecars: []

tserver:
  # The number of tablet servers outside any pool. Tables get one replica by default below three in all, else three.
  # Lowering it drains the servers that go, and fails if they cannot be emptied.
  replicas: 3
  # Further groups of tablet servers, which inherit what they leave out. Removing one drains it. Each has replicas,
  # and may have zone, storage, resources, flags, podLabels, podAnnotations and the scheduling keys below:
  # {a: {replicas: 2, zone: eu-west-1a}, big: {replicas: 3, storage: {size: 1Ti}}}
  pools: {}
  # Under the operator, tells Kudu the zone of each tablet server's node. A pool's zone is told either way.
  zonesFromNodes: true
  # With the chart alone and several groups, the one pool whose pods restart to take a change, or default.
  rollingPool: ""
  # Each tablet server's disks. Only the operator can raise their sizes later, and the rest is fixed.
  storage:
    # The size of each data claim.
    size: 50Gi
    # The number of data claims.
    dataDisks: 1
    # The access modes of the claims.
    accessModes: [ReadWriteOnce]
    # storageClassName: fast
    # A claim of its own for the write-ahead log:
    # wal: {size: 20Gi, storageClassName: fastest}
  ports:
    # For clients and other servers. It cannot be changed later.
    rpc: 7050
    # For the web UI, the metrics and the probes.
    web: 8050
  # CPU and memory of Kudu's container. Empty means 250m and 2Gi. Kudu's memory limit and
  # block cache follow the memory limit, or the request if there is no limit.
  resources: {}
  # Kudu flags for this role. They win over the top-level flags.
  flags: {}
  # Publishing the web UI needs security.web.spnego or external.allowUnauthenticated.
  ui:
    # ClusterIP, NodePort or LoadBalancer. Add nodePort for a fixed port.
    type: ClusterIP
    # Annotations for the Service.
    annotations: {}
    # ingress: {host: tserver.example.com, className: nginx, tlsSecretName: kudu-tls, annotations: {}}
    # route: {host: tserver.example.com, gateway: {name: public, namespace: gateways}}
  # Labels that a node must have.
  nodeSelector: {}
  # Taints that the pods tolerate.
  tolerations: []
  # The pods' affinity rules.
  affinity: {}
  # Replaces the default, which spreads the pods over nodes and zones where it can.
  topologySpreadConstraints: []
  # The pods' PriorityClass.
  priorityClassName: ""
  # Further labels for the pods.
  podLabels: {}
  # Further annotations for the pods.
  podAnnotations: {}
  # Merged over the default: user, group and fsGroup 1000, or on OpenShift the platform's choice.
  podSecurityContext: {}
  # Merged over the default: a read-only root and no capabilities.
  securityContext: {}
  # Further environment variables for Kudu's container.
  extraEnv: []
  # Further volumes for the pods.
  extraVolumes: []
  # Further mounts for Kudu's container.
  extraVolumeMounts: []
  # Containers that run before Kudu starts.
  initContainers: []
  # Containers that run beside Kudu.
  sidecars: []

# RPC is encrypted either way. Credentials are only ever the names of Secrets.
security:
  # Makes every client and server authenticate. Add or remove it only while hibernated.
  # kerberos:
  #   realm: EXAMPLE.COM
  #   keytabSecretName: kudu-keytab  # key keytab, with kudu/<host name> for every server
  #   configMapName: krb5            # key krb5.conf
  #   users: [impala, spark]         # or ["*"], for everyone who can authenticate
  #   superusers: []
  # The web UIs and metrics: tlsSecretName turns HTTPS on, and spnego: true requires a Kerberos login.
  web: {}

# Without Kerberos, Kudu treats anyone who can connect as a superuser.
networkPolicy:
  # Admits only this namespace, the operator and the peers below.
  enabled: true
  # Namespaces whose pods may use Kudu, such as [apps].
  clientNamespaces: []
  # Namespaces whose pods may read the metrics, such as [monitoring].
  metricsNamespaces: []
  # Further NetworkPolicy peers, which may reach every port.
  from: []

# Addresses for clients outside Kubernetes.
external:
  # None, NodePort or LoadBalancer. The chart alone must also be told the addresses, by the keys below.
  type: None
  # Accepts that whoever gets there is a superuser without Kerberos, and reads a published web UI without SPNEGO.
  allowUnauthenticated: false
  # Annotations for each server's Service.
  annotations: {}
  # LoadBalancer: the networks that may connect. Empty means all.
  sourceRanges: []
  # Single servers, such as {master-0: {loadBalancerIP: 203.0.113.10}}. Also host, nodePort and annotations.
  servers: {}
  # domain: kudu.example.com                         # each server is <pod>.<domain>
  # loadBalancerClass: example.com/internal
  # host: nodes.example.com                          # NodePort: how clients reach the nodes
  # firstNodePorts: {master: 30100, tserver: 30110}  # NodePort: the other servers follow by ordinal

# The pods of all Jobs.
jobs:
  # Further labels.
  podLabels: {}
  # Further annotations. By default they ask Istio and Linkerd for a proxy that ends with the Job.
  podAnnotations: {}

# Stops every pod, and keeps every disk and address.
hibernated: false

# The pod name of one server that runs without Kudu, for tools such as kudu fs check.
# With the chart alone, delete that pod for it to take effect.
suspend: ""

# Labels for every object and pod, but not for claims.
commonLabels: {}
# Annotations for every object, but not for pods or claims.
commonAnnotations: {}

serviceAccount:
  # An existing ServiceAccount. Empty means that the chart creates <release>-kudu.
  name: ""
  # Annotations for the ServiceAccount that the chart creates.
  annotations: {}

monitoring:
  # Creates a PodMonitor. A Prometheus in another namespace also needs networkPolicy.metricsNamespaces.
  podMonitor: false
  # Labels for the PodMonitor, by which a Prometheus selects it.
  labels: {}
  # The time between scrapes, such as 30s. Empty means that of Prometheus.
  interval: ""

rebalance:
  # Evens out replicas after a scale-out. Servers that are scaled away are drained either way.
  enabled: true
  # What does it under the operator: operator, or kudu for Kudu's own rebalancer. The chart alone uses Kudu's.
  engine: operator
  # The most copies that the operator lets one tserver send, and receive, at a time.
  maxMovesPerServer: 64
  # The most bytes in those copies. A larger tablet is copied alone.
  maxBytesPerServer: 10Gi
  # The average rate at which one tserver may send, and receive. 0 is no cap.
  maxBytesPerSecond: 0

# Edits to the rendered objects, each with a target and a patch. The chart alone refuses them.
patches: []

# Only the operator acts on the values below. The chart alone ignores them, and always keeps the claims.

# Takes over a release of the same name that was made from the chart alone.
adopt: false
# Change nothing, keep reporting.
paused: false
# One safety rule that no longer blocks restarts: TabletsKeepMajority, MastersKeepMajority or ReplicasCaughtUp.
# overrideRule: ReplicasCaughtUp
# Rebuilds a server elsewhere when its local volume is tied to a deleted or cordoned node.
rebuildOnLostNode: false
# What deleting a KuduCluster does: Retain or Delete the claims, or Forbid it.
deletionPolicy: Retain
