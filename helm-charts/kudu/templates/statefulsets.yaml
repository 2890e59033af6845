{{- range list "master" "tserver" }}
{{- $role := dict "root" $ "role" . }}
{{- $name := include "kudu.name" $role }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "kudu.metadata" (dict "root" $ "role" . "name" $name) | nindent 2 }}
spec:
  replicas: {{ include "kudu.servers" $role }}
  serviceName: {{ $name }}
  {{- /* New masters wait for each other, so they must start together. */}}
  podManagementPolicy: Parallel
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}
  selector:
    matchLabels: {{- include "kudu.poolSelector" $role | nindent 6 }}
  template: {{- include "kudu.pod" $role | nindent 4 }}
  volumeClaimTemplates: {{- include "kudu.claimTemplates" $role | trim | nindent 4 }}
{{- end }}
