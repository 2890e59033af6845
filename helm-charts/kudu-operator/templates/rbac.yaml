{{- $objects := include "kudu-operator.load" (list . "rbac.yaml") | fromJsonArray }}
{{- if .Values.watchNamespaces }}
  {{- $objects = include "kudu-operator.load" (list . "cluster-reader.yaml") | fromJsonArray | concat $objects }}
{{- end }}
{{- range $object := $objects }}
  {{- if and $.Values.watchNamespaces (eq .kind "ClusterRoleBinding") (eq .metadata.name "kudu-operator") }}
    {{- /* The same role, granted one namespace at a time. */}}
    {{- range $.Values.watchNamespaces }}
---
{{ mergeOverwrite (deepCopy $object) (dict "kind" "RoleBinding" "metadata" (dict "namespace" .)) | toYaml }}
    {{- end }}
  {{- else }}
---
{{ toYaml $object }}
  {{- end }}
{{- end }}
