# The input of `make bundle`. The namespaced overlay has the split that OLM wants: operator-sdk turns its
# RoleBinding into rights in the target namespaces, and fills its WATCH_NAMESPACE from olm.targetNamespaces.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - bases/kudu-operator.clusterserviceversion.yaml
  - ../namespaced
  - ../samples
  - ../scorecard
patches:
  # A second binding would list every rule twice.
  - patch: |
      $patch: delete
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: {name: kudu-operator, namespace: team-b}
