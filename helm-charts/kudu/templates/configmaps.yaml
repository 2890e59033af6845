{{- $operator := .Values.operator | default dict -}}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "kudu.metadata" (dict "root" . "name" (print .Release.Name "-config")) | nindent 2 }}
data:
  masters: {{ include "kudu.masterList" . | quote }}
  tserverMasters: {{ include "kudu.masterAddresses" . | quote }}
  tservers: {{ include "kudu.tserverAddresses" . | quote }}
  locations: {{ include "kudu.locations" . | toJson }}
  rollingPool: {{ .Values.tserver.rollingPool | default "" | quote }}
  fixed: {{ include "kudu.fixed" . | toJson }}
  managed: {{ dig "managed" false $operator | quote }}
  mayFound: {{ dig "mayFound" true $operator | quote }}
  mayJoin: {{ dig "mayJoin" -1 $operator | int | quote }}
  external: {{ include "kudu.externalLines" . | toJson }}
  externalMasters: {{ include "kudu.externalMasters" . | quote }}
  suspend: {{ .Values.suspend | default "" | quote }}
  {{- range include "kudu.groups" . | fromJsonArray }}
  {{- dict (print .id ".flags") (include "kudu.flagLines" (set . "root" $)) | toYaml | nindent 2 }}
  {{- end }}
  {{- range $path, $_ := .Files.Glob "files/*" }}
  {{- if not (hasPrefix "files/job" $path) }}
  {{ base $path }}: | {{- $.Files.Get $path | trim | nindent 4 }}
  {{- end }}
  {{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "kudu.metadata" (dict "root" . "name" (print .Release.Name "-connection")) | nindent 2 }}
data:
  masterAddresses: {{ include "kudu.masterAddresses" . | quote }}
  {{- with include "kudu.externalMasters" . }}
  externalMasterAddresses: {{ quote . }}
  {{- end }}
