apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kudu-operator-cluster-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kudu-operator-cluster-reader
subjects:
  - kind: ServiceAccount
    name: kudu-operator
    namespace: kudu-operator-system
