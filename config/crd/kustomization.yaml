apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - bases/kuduoperator.io_kuduclusters.yaml
  - forbid-deletion.yaml
  - protect.yaml
components:
  - ../keep
