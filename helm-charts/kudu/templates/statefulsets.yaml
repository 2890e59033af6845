{{- range include "kudu.groups" . | fromJsonArray }}
{{- $group := set . "root" $ }}
{{- $name := include "kudu.name" $group }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "kudu.metadata" (dict "root" $ "role" .role "name" $name) | nindent 2 }}
spec:
  replicas: {{ int .pods }}
  serviceName: {{ $name }}
  {{- /* New masters wait for each other, so they must start together. */}}
  podManagementPolicy: Parallel
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}
  selector:
    matchLabels: {{- include "kudu.poolSelector" $group | nindent 6 }}
  template: {{- include "kudu.pod" $group | nindent 4 }}
  volumeClaimTemplates: {{- include "kudu.claimTemplates" $group | trim | nindent 4 }}
{{- end }}
