# What the operator reads outside any namespace, which a RoleBinding cannot grant.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kudu-operator-cluster-reader
  labels: {app.kubernetes.io/name: kudu-operator}
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [get]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kudu-operator-cluster-reader
  labels: {app.kubernetes.io/name: kudu-operator}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kudu-operator-cluster-reader
subjects:
  - kind: ServiceAccount
    name: kudu-operator
    namespace: kudu-operator-system
