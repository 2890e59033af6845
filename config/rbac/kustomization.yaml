apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs: {app.kubernetes.io/name: kudu-operator}
resources:
  - service_account.yaml
  # Generated from the markers in internal/controller.
  - role.yaml
  - role_binding.yaml
  - leader_election_role.yaml
  - leader_election_role_binding.yaml
  - metrics_auth_role.yaml
  - metrics_auth_role_binding.yaml
  # For administrators to hand out.
  - metrics_reader_role.yaml
  - kuducluster_editor_role.yaml
  - kuducluster_viewer_role.yaml
