# Part of the built-in admin and edit roles, whose holders can already run pods.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kuducluster-editor
  labels:
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [kuduoperator.io]
    resources: [kuduclusters, kuduoperations, kudubackups, kudurestores]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [kuduoperator.io]
    resources: [kuduclusters/scale]
    verbs: [get, update, patch]
  - apiGroups: [kuduoperator.io]
    resources: [kuduclusters/status, kuduoperations/status, kudubackups/status, kudurestores/status]
    verbs: [get]
