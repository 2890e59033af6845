{{/* What the chart's two containers share. Equal resources cost nothing more, and satisfy quotas. */}}
{{- define "kudu.container" -}}
{{- $image := .root.Values.image }}
{{- $reference := print $image.repository ":" $image.tag (empty $image.digest | ternary "" (print "@" $image.digest)) }}
{{- $confined := dict "allowPrivilegeEscalation" false "readOnlyRootFilesystem" true "capabilities" (dict "drop" (list "ALL")) -}}
image: {{ get (.root.Values.operator | default dict) (print .role "Image") | default $reference | toJson }}
imagePullPolicy: {{ $image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
resources: {{- include "kudu.resources" . | nindent 2 }}
securityContext: {{- include "kudu.layers" (list $confined (get .root.Values .role).securityContext) | nindent 2 }}
{{- end }}

{{/* Kudu sizes itself by the node's memory unless it is told otherwise, so there is always a figure. */}}
{{- define "kudu.resources" -}}
{{- $isMaster := eq .role "master" }}
{{- $resources := (.settings | default (get .root.Values .role)).resources | default (dict "requests" (dict "cpu" ($isMaster | ternary "100m" "250m"))) }}
{{- $defaults := dict }}
{{- if not (or ($resources.limits).memory ($resources.requests).memory) }}
  {{- $memory := dict "memory" ($isMaster | ternary "1Gi" "2Gi") }}
  {{- $defaults = dict "limits" $memory "requests" $memory }}
{{- end }}
{{- include "kudu.layers" (list $resources $defaults) }}
{{- end }}

{{- define "kudu.hostEnv" -}}
- name: POD_NAME
  valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}
- name: KUDU_HOST
  value: $(POD_NAME).{{ include "kudu.domain" .root }}
{{- end }}

{{- define "kudu.ownEnv" -}}
{{- $limited := ((include "kudu.resources" . | fromYaml).limits).memory -}}
{{ include "kudu.hostEnv" . }}
- name: POD_NODE_IP
  valueFrom: {fieldRef: {apiVersion: v1, fieldPath: status.hostIP}}
- name: KUDU_MASTERS
  valueFrom: {configMapKeyRef: {name: {{ .root.Release.Name }}-connection, key: masterAddresses}}
- name: KUDU_MEMORY_BYTES
  valueFrom: {resourceFieldRef: {resource: {{ if $limited }}limits{{ else }}requests{{ end }}.memory, divisor: "1"}}
{{- /* Without it, a uid that has no passwd entry stops Kudu. */}}
- name: KUDU_USER_NAME
  value: kudu
{{- end }}

{{- define "kudu.env" -}}
{{- $env := concat (include "kudu.ownEnv" . | fromYamlArray) (include "kudu.serverCredentials" . | fromYaml).env }}
{{- $extra := (get .root.Values .role).extraEnv | default list }}
{{- range $own := $env }}
  {{- range $extra }}
    {{- if eq .name $own.name }}
      {{- fail (printf "%s.extraEnv: %q cannot be set: the chart sets it" $.role .name) }}
    {{- end }}
  {{- end }}
{{- end }}
{{- concat $env $extra | toYaml }}
{{- end }}
