apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - kuducluster.yaml
  - kuduoperation.yaml
  - kudubackup.yaml
  - kudurestore.yaml
