{{- $takesTurns := include "kudu.takesTurns" . }}
{{- range include "kudu.groups" . | fromJsonArray }}
{{- $group := set . "root" $ }}
{{- $name := include "kudu.name" $group }}
{{- /* By this, the operator runs a pool that is removed until it is drained. */}}
{{- $record := empty .values | ternary dict (dict "kuduoperator.io/pool-settings" (omit (.values | default dict) "replicas" | toJson)) }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "kudu.metadata" (dict "root" $ "role" .role "name" $name "annotations" $record) | nindent 2 }}
spec:
  replicas: {{ int .pods }}
  serviceName: {{ $name }}
  {{- /* New masters wait for each other, so they must start together. */}}
  podManagementPolicy: Parallel
  {{- if and $takesTurns .pool }}
  updateStrategy:
    type: RollingUpdate
    rollingUpdate: {partition: {{ eq .pool ($.Values.tserver.rollingPool | default "") | ternary 0 1000 }}}
  {{- end }}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}
  selector:
    matchLabels: {{- include "kudu.poolSelector" $group | nindent 6 }}
  template: {{- include "kudu.pod" $group | nindent 4 }}
  volumeClaimTemplates: {{- include "kudu.claimTemplates" $group | trim | nindent 4 }}
{{- end }}
