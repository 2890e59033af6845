{{/*
The groups of servers, one for each StatefulSet. Takes the chart's context. With "root" set in it,
a group serves wherever a role does:

  range include "kudu.groups" $ | fromJsonArray
    $group := set . "root" $

  role      master or tserver
  id        what follows the release's name in the StatefulSet's: master, tserver or tserver-<pool>
  pool      the value of the pool label, for tservers
  replicas  the servers that the values ask for
  pods      those that run. The operator holds this while it moves data, and hibernates by it
  services  those that have an address, which includes stopped ones
  settings  a pool's values merged over those of tserver. Other groups go by their role's
*/}}
{{- define "kudu.groups" -}}
{{- $operator := .Values.operator | default dict }}
{{- $groups := list
  (dict "role" "master" "id" "master" "replicas" .Values.master.replicas "pods" $operator.masters "services" $operator.masterServices)
  (dict "role" "tserver" "id" "tserver" "pool" "default" "replicas" .Values.tserver.replicas "pods" $operator.tservers "services" $operator.tserverServices) }}
{{- range $group := $groups }}
  {{- $pods := kindIs "invalid" .pods | ternary ($.Values.hibernated | ternary 0 .replicas) .pods }}
  {{- $_ := set $group "pods" $pods }}
  {{- $_ = set $group "services" (kindIs "invalid" .services | ternary .replicas .services | max $pods) }}
{{- end }}
{{- toJson $groups }}
{{- end }}

{{/* Every server that has an address, each with its "role", "id" and "pool", its "ordinal" and its "name". Takes the chart's context. */}}
{{- define "kudu.servers" -}}
{{- $servers := list }}
{{- range $group := include "kudu.groups" . | fromJsonArray }}
  {{- range until (int .services) }}
    {{- $server := dict "ordinal" . "name" (printf "%s-%s-%d" $.Release.Name $group.id .) }}
    {{- $servers = append $servers (merge $server (pick $group "role" "id" "pool")) }}
  {{- end }}
{{- end }}
{{- toJson $servers }}
{{- end }}

{{/* The sum of one "count" of a role's groups, such as replicas or pods. */}}
{{- define "kudu.total" -}}
{{- $total := 0 }}
{{- range include "kudu.groups" .root | fromJsonArray }}
  {{- if eq .role $.role }}{{ $total = add $total (get . $.count) }}{{ end }}
{{- end }}
{{- $total }}
{{- end }}
