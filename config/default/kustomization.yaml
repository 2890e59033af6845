# The operator for all namespaces. `make undeploy` removes what is labelled
# app.kubernetes.io/name: kudu-operator, so the CRD and the namespace must not be.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: kudu-operator-system
resources:
  - namespace.yaml
  - ../crd
  - ../rbac
  - ../manager
components:
  - ../keep
# Kustomize takes the policies for namespaced objects. Only a transformer runs late enough to undo that.
transformers:
  - |
    apiVersion: builtin
    kind: PatchTransformer
    metadata: {name: policies-have-no-namespace}
    target: {kind: ValidatingAdmissionPolicy.*}
    patch: '[{"op": "remove", "path": "/metadata/namespace"}]'
