apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kudu-operator-leader-election
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: kudu-operator-leader-election
subjects:
  - kind: ServiceAccount
    name: kudu-operator
