{{/*
Most helpers take a role: a dict with the chart's context as "root" and
"master" or "tserver" as "role". A group of _groups.tpl is one too. Those that
return data return it as YAML.
*/}}

{{/* The name of a group's StatefulSet, and the stem of its other names. */}}
{{- define "kudu.name" -}}
{{ .root.Release.Name }}-{{ .id | default .role }}
{{- end }}

{{- define "kudu.serviceAccountName" -}}
{{ .Values.serviceAccount.name | default (printf "%s-kudu" .Release.Name) }}
{{- end }}

{{/* What follows a pod's name in its address. */}}
{{- define "kudu.domain" -}}
{{ .Release.Namespace }}.svc.{{ .Values.clusterDomain }}
{{- end }}

{{/* The masters' addresses for tservers and clients. */}}
{{- define "kudu.masterAddresses" -}}
{{- $count := dig "publishedMasters" .Values.master.replicas (.Values.operator | default dict) }}
{{- include "kudu.addresses" (dict "root" . "role" "master" "ordinals" (until (int $count))) }}
{{- end }}

{{/* The masters' own list, which the operator changes by one at a time. */}}
{{- define "kudu.masterList" -}}
{{- $ordinals := dig "masterList" (until (int .Values.master.replicas)) (.Values.operator | default dict) }}
{{- include "kudu.addresses" (dict "root" . "role" "master" "ordinals" $ordinals) }}
{{- end }}

{{/* The tservers that run, or that the values ask for. */}}
{{- define "kudu.tserverAddresses" -}}
{{- $addresses := list }}
{{- range include "kudu.groups" . | fromJsonArray | rest }}
  {{- $addresses = append $addresses (include "kudu.addresses" (dict "root" $ "role" .role "id" .id "ordinals" (max .replicas .pods | int | until))) }}
{{- end }}
{{- compact $addresses | join "," }}
{{- end }}

{{/* The RPC addresses of a group's "ordinals". */}}
{{- define "kudu.addresses" -}}
{{- $addresses := list }}
{{- range .ordinals }}
  {{- $host := printf "%s-%d.%s" (include "kudu.name" $) (int .) (include "kudu.domain" $.root) }}
  {{- $addresses = append $addresses (printf "%s:%d" $host (int (get $.root.Values $.role).ports.rpc)) }}
{{- end }}
{{- join "," $addresses }}
{{- end }}

{{/* The labels that select a role's pods or, with no role, all of the cluster's. */}}
{{- define "kudu.selector" -}}
app.kubernetes.io/name: kudu
app.kubernetes.io/instance: {{ quote .root.Release.Name }}
{{- with .role }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- end }}

{{/* The labels that select the pods of one StatefulSet. */}}
{{- define "kudu.poolSelector" -}}
{{ include "kudu.selector" . }}
{{- with .pool }}
kuduoperator.io/pool: {{ quote . }}
{{- end }}
{{- end }}

{{/* An object's metadata. Takes "root" and "name", and optionally "role" and "annotations". */}}
{{- define "kudu.metadata" -}}
{{- $labels := include "kudu.selector" . | fromYaml }}
{{- $_ := set $labels "app.kubernetes.io/managed-by" .root.Release.Service }}
{{- $_ = set $labels "helm.sh/chart" (printf "kudu-%s" .root.Chart.Version | replace "+" "_") -}}
name: {{ quote .name }}
namespace: {{ quote .root.Release.Namespace }}
labels: {{- include "kudu.layers" (list .root.Values.commonLabels $labels) | nindent 2 }}
{{- if or .root.Values.commonAnnotations .annotations }}
annotations: {{- include "kudu.layers" (list .root.Values.commonAnnotations .annotations) | nindent 2 }}
{{- end }}
{{- end }}

{{/* Merges a list of maps deeply. Later ones win, also with false, 0 or "", which Sprig's merge skips. */}}
{{- define "kudu.layers" -}}
{{- $merged := dict }}
{{- range . }}
  {{- range $key, $value := . }}
    {{- if and (kindIs "map" $value) (hasKey $merged $key) }}
      {{- $value = include "kudu.layers" (list (get $merged $key) $value) | fromYaml }}
    {{- end }}
    {{- $_ := set $merged $key $value }}
  {{- end }}
{{- end }}
{{- toYaml $merged }}
{{- end }}

{{- define "kudu.ports" -}}
{{- $ports := (get .root.Values .role).ports -}}
- {name: rpc, port: {{ int $ports.rpc }}, targetPort: rpc, appProtocol: tcp}
- {name: web, port: {{ int $ports.web }}, targetPort: web, appProtocol: {{ include "kudu.webScheme" .root }}}
{{- end }}
