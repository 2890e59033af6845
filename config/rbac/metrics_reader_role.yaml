# Bind this to Prometheus' ServiceAccount with a ClusterRoleBinding.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kudu-operator-metrics-reader
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
