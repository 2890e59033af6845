{{- range list "master" "tserver" }}
{{- $role := dict "root" $ "role" . }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "kudu.metadata" (dict "root" $ "role" . "name" (include "kudu.name" $role)) | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "kudu.selector" $role | nindent 6 }}
{{- end }}
