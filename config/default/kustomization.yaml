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
