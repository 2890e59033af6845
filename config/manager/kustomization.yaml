apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs: {app.kubernetes.io/name: kudu-operator}
    includeSelectors: true
resources:
  - manager.yaml
  - metrics_service.yaml
