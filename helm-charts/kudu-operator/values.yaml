image:
  # The operator's image. This name is for one that you loaded into the nodes; otherwise name your registry.
  repository: localhost/kudu-operator
  # Empty means the chart's appVersion.
  tag: ""
  # Such as sha256:0123…. It wins over the tag.
  digest: ""
  # Always, IfNotPresent or Never.
  pullPolicy: IfNotPresent
  # Secrets for the registry, as [{name: …}].
  pullSecrets: []

# The namespaces to watch, which must exist. The operator gets rights in these only. Empty means all.
watchNamespaces: []

crd:
  # Install and upgrade the CRD and its admission policies. Uninstalling, or turning this off, keeps them.
  install: true

monitoring:
  # A ServiceMonitor for the operator's metrics.
  serviceMonitor: false
  # PrometheusRules for the operator and all clusters. They need the ServiceMonitor.
  alerts: false
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard: false
  # Labels for those objects, by which a Prometheus selects them.
  labels: {}
  # Where your people can read this project's docs folder. The alerts link into it.
  docsURL: docs

# One pod acts at a time. Others wait for its lease.
replicas: 1

# Replaces the container's requests and limits. Empty keeps those in generated/manager.yaml.
resources: {}
# More flags, such as --zap-log-level=debug.
extraArgs: []
# More environment variables, as in a container.
extraEnv: []
# More volumes, such as a ConfigMap for --watches-file.
extraVolumes: []
# Where the container mounts them.
extraVolumeMounts: []

# More labels for the pod.
podLabels: {}
# Annotations for the pod.
podAnnotations: {}
# The labels that the pod's node must have.
nodeSelector: {}
# The taints that the pod tolerates.
tolerations: []
# The pod's affinity.
affinity: {}
# The pod's PriorityClass.
priorityClassName: ""
