apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: kudu-operator
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: kudu-operator}
  endpoints:
    - port: https
      path: /metrics
      scheme: https
      bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
      # The operator signs its own certificate.
      tlsConfig: {insecureSkipVerify: true}
      # A cluster's metrics keep the cluster's namespace.
      honorLabels: true
      relabelings:
        - {action: replace, targetLabel: job, replacement: kudu-operator}
