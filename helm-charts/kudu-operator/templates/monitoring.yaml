{{- $monitoring := .Values.monitoring }}
{{- range include "kudu-operator.load" (list . "monitoring.yaml") | fromJsonArray }}
  {{- $value := get (dict "ServiceMonitor" "serviceMonitor" "PrometheusRule" "alerts" "ConfigMap" "dashboard") .kind }}
  {{- if get $monitoring $value }}
    {{- $api := print .apiVersion "/" .kind }}
    {{- if not (or (eq .kind "ConfigMap") ($.Capabilities.APIVersions.Has $api)) }}
      {{- fail (printf "monitoring.%s needs the Prometheus Operator's CRD for %s. Install it, or turn the value off. With helm template, pass --api-versions %s" $value .kind $api) }}
    {{- end }}
    {{- include "kudu-operator.override" (list .metadata (dict "labels" (merge (.metadata.labels | default dict) ($monitoring.labels | default dict)))) }}
    {{- range (.spec).groups }}
      {{- range .rules }}
        {{- $_ := set .annotations "runbook_url" (print (trimSuffix "/" $monitoring.docsURL) (trimPrefix "docs" .annotations.runbook_url)) }}
      {{- end }}
    {{- end }}
---
{{ toYaml . }}
  {{- end }}
{{- end }}
