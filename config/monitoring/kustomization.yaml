# For the Prometheus Operator and Grafana's dashboard sidecar. The operator's chart has the same objects.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: kudu-operator-system
resources:
  - service_monitor.yaml
  - operator_alerts.yaml
  - server_alerts.yaml
configMapGenerator:
  - name: kudu-dashboard
    files: [kudu.json=dashboard.json]
    options:
      disableNameSuffixHash: true
      labels: {grafana_dashboard: "1"}
