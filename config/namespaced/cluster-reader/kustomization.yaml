# What the operator reads outside any namespace, which a RoleBinding cannot grant.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs: {app.kubernetes.io/name: kudu-operator}
resources:
  - role.yaml
  - role_binding.yaml
