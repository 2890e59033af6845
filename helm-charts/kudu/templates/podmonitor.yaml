{{- if .Values.monitoring.podMonitor }}
{{- if .Values.security.web.spnego }}
  {{- fail "monitoring.podMonitor cannot be used with security.web.spnego, because Prometheus cannot log in with Kerberos. Protect the web ports with security.web.tlsSecretName and the NetworkPolicy instead" }}
{{- end }}
{{- include "kudu.requireAPI" (dict "root" $ "api" "monitoring.coreos.com/v1/PodMonitor" "value" "monitoring.podMonitor") }}
{{- $metadata := include "kudu.metadata" (dict "root" . "name" (print .Release.Name "-kudu")) | fromYaml }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {{- include "kudu.layers" (list (dict "labels" (.Values.monitoring.labels | default dict)) $metadata) | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "kudu.selector" (dict "root" .) | nindent 6 }}
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [master, tserver]}
  podMetricsEndpoints:
    - port: web
      path: /metrics_prometheus
      scheme: {{ include "kudu.webScheme" . }}
      {{- with .Values.monitoring.interval }}
      interval: {{ quote . }}
      {{- end }}
      {{- with .Values.security.web.tlsSecretName }}
      tlsConfig:
        ca: {secret: {name: {{ quote . }}, key: ca.crt}}
        {{- /* Prometheus dials IPs, and all servers have one certificate. */}}
        serverName: {{ $.Release.Name }}-master-0.{{ include "kudu.domain" $ }}
      {{- end }}
      relabelings:
        - {action: replace, sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_instance], targetLabel: kudu_cluster}
        - {action: replace, sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component], targetLabel: role}
        {{- /* Otherwise every restart, with its new IP, would start a new set of series. */}}
        - {action: replace, sourceLabels: [__meta_kubernetes_pod_name], targetLabel: instance}
      metricRelabelings:
        {{- /* The others have a tablet's or a table's ID in their name: hundreds of series for each replica. */}}
        - {action: keep, sourceLabels: [__name__], regex: "kudu_(master|tserver)_.*"}
{{- end }}
