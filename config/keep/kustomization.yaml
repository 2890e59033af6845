# Marks what must outlive the operator, so that Helm, Argo CD, Flux and kubectl delete leave it.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: CustomResourceDefinition|Namespace|ValidatingAdmissionPolicy.*}
    patch: |
      kind: Any
      metadata:
        name: any
        annotations:
          helm.sh/resource-policy: keep
          argocd.argoproj.io/sync-options: Prune=false,Delete=false
          kustomize.toolkit.fluxcd.io/prune: disabled
  # The policy in ../crd/protect.yaml refuses to delete these.
  - target: {kind: CustomResourceDefinition|Namespace}
    patch: |
      kind: Any
      metadata:
        name: any
        labels: {kuduoperator.io/protected: "true"}
  # No policy can protect a policy. With a finalizer it stays in force, also for a second kubectl delete.
  - target: {kind: ValidatingAdmissionPolicy.*}
    patch: |
      kind: Any
      metadata:
        name: any
        finalizers: [kuduoperator.io/protected]
