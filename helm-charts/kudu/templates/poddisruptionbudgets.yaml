{{- range list "master" "tserver" }}
{{- $role := dict "root" $ "role" . }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "kudu.metadata" (dict "root" $ "role" . "name" (include "kudu.name" $role)) | nindent 2 }}
spec:
  {{- $pods := include "kudu.total" (dict "root" $ "role" . "count" "pods") | int }}
  {{- /* For maxUnavailable, Kubernetes forgets a StatefulSet while it has no pod. */}}
  {{- if and (eq . "tserver") $.Values.tserver.pools }}
  minAvailable: {{ sub $pods 1 | max 0 }}
  {{- else }}
  maxUnavailable: 1
  {{- end }}
  {{- /* A server that is not ready may still be part of a majority. A sole one has nobody to wait for. */}}
  unhealthyPodEvictionPolicy: {{ gt $pods 1 | ternary "IfHealthyBudget" "AlwaysAllow" }}
  selector:
    matchLabels: {{- include "kudu.selector" $role | nindent 6 }}
{{- end }}
