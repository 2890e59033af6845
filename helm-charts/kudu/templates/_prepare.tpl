{{/*
"true" if Helm can see that this upgrade stops no tserver and gives no pool its turn. The prepare hook would then
only cost the seconds of a Job, since protect-data.yaml makes its refusals. A tool that only renders sees nothing.
*/}}
{{- define "kudu.nothingToPrepare" -}}
{{- if .Release.IsUpgrade }}
{{- $name := .Release.Name }}
{{- $live := (lookup "v1" "ConfigMap" .Release.Namespace (print $name "-config")).data | default dict }}
{{- $idle := and (hasKey $live "tservers") (eq (get $live "rollingPool") (.Values.tserver.rollingPool | default "")) }}
{{- /* A drain that outlived its Helm ends only when the hook replaces it. */}}
{{- if lookup "batch/v1" "Job" .Release.Namespace (print $name "-prepare") }}{{ $idle = false }}{{ end }}
{{- /* Only a Job can look into the keytab and refuse one that lacks a principal. */}}
{{- if .Values.security.kerberos }}{{ $idle = false }}{{ end }}
{{- $wanted := include "kudu.tserverAddresses" . | splitList "," }}
{{- range get $live "tservers" | splitList "," }}
  {{- if not (has . $wanted) }}{{ $idle = false }}{{ end }}
{{- end }}
{{- /* A StatefulSet may have been scaled by hand. Each has its flags in the ConfigMap. */}}
{{- $pods := dict }}
{{- range include "kudu.groups" . | fromJsonArray }}{{ $_ := set $pods .id .pods }}{{ end }}
{{- range $key, $_ := $live }}
  {{- if regexMatch "^tserver.*[.]flags$" $key }}
    {{- $id := trimSuffix ".flags" $key }}
    {{- $set := lookup "apps/v1" "StatefulSet" $.Release.Namespace (print $name "-" $id) }}
    {{- if or (not $set) (gt (int $set.spec.replicas) (get $pods $id | int)) }}{{ $idle = false }}{{ end }}
  {{- end }}
{{- end }}
{{- if $idle }}true{{ end }}
{{- end }}
{{- end }}
