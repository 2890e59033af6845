apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kudu-operator
  namespace: team-a
  labels: {app.kubernetes.io/name: kudu-operator}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kudu-operator
subjects:
  - kind: ServiceAccount
    name: kudu-operator
    namespace: kudu-operator-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kudu-operator
  namespace: team-b
  labels: {app.kubernetes.io/name: kudu-operator}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kudu-operator
subjects:
  - kind: ServiceAccount
    name: kudu-operator
    namespace: kudu-operator-system
