# The operator for some namespaces only, here team-a and team-b, which must exist.
# List yours in WATCH_NAMESPACE below, and give each a binding in role_bindings.yaml.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../default
  - role_bindings.yaml
  - cluster-reader
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: kudu-operator, namespace: kudu-operator-system}
      spec:
        template:
          spec:
            containers:
              - name: manager
                env: [{name: WATCH_NAMESPACE, value: "team-a,team-b"}]
  - patch: |
      $patch: delete
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: {name: kudu-operator}
