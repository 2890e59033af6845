# Part of the built-in view role.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kuducluster-viewer
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [kuduoperator.io]
    resources: [kuduclusters, kuduoperations, kudubackups, kudurestores]
    verbs: [get, list, watch]
  - apiGroups: [kuduoperator.io]
    resources: [kuduclusters/scale, kuduclusters/status, kuduoperations/status, kudubackups/status, kudurestores/status]
    verbs: [get]
