apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - bases
  - forbid-deletion.yaml
  - protect.yaml
components:
  - ../keep
