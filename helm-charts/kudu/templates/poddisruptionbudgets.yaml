{{- range list "master" "tserver" }}
{{- $role := dict "root" $ "role" . }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "kudu.metadata" (dict "root" $ "role" . "name" (include "kudu.name" $role)) | nindent 2 }}
spec:
  maxUnavailable: 1
  {{- /* A server that is not ready may still be part of a majority. A sole one has nobody to wait for. */}}
  unhealthyPodEvictionPolicy: {{ gt (include "kudu.total" (dict "root" $ "role" . "count" "pods") | int) 1 | ternary "IfHealthyBudget" "AlwaysAllow" }}
  selector:
    matchLabels: {{- include "kudu.selector" $role | nindent 6 }}
{{- end }}
