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
  values    a pool's own values
  settings  those merged over those of tserver. Other groups go by their role's
*/}}
{{- define "kudu.groups" -}}
{{- $operator := .Values.operator | default dict }}
{{- $groups := list
  (dict "role" "master" "id" "master" "replicas" .Values.master.replicas "pods" $operator.masters "services" $operator.masterServices)
  (dict "role" "tserver" "id" "tserver" "pool" "default" "replicas" .Values.tserver.replicas "pods" $operator.tservers "services" $operator.tserverServices) }}
{{- range $name, $pool := .Values.tserver.pools }}
  {{- $held := dig "pools" $name dict $operator }}
  {{- $groups = append $groups (dict "role" "tserver" "id" (print "tserver-" $name) "pool" $name "replicas" $pool.replicas
    "pods" $held.tservers "services" $held.services "values" $pool "settings" (include "kudu.poolSettings" (list $.Values.tserver $pool) | fromYaml)) }}
{{- end }}
{{- range $group := $groups }}
  {{- $pods := kindIs "invalid" .pods | ternary ($.Values.hibernated | ternary 0 .replicas) .pods }}
  {{- $_ := set $group "pods" $pods }}
  {{- $_ = set $group "services" (kindIs "invalid" .services | ternary .replicas .services | max $pods) }}
{{- end }}
{{- toJson $groups }}
{{- end }}

{{/* Takes a list of tserver and one of its pools. Flags are merged later, once they are spelt alike. */}}
{{- define "kudu.poolSettings" -}}
{{- $pool := last . }}
{{- $inherited := omit (first .) "pools" }}
{{- /* Half of one and half of the other would fit neither. */}}
{{- range pick $pool "resources" "affinity" | keys }}{{ $inherited = omit $inherited . }}{{ end }}
{{- $zone := empty $pool.zone | ternary dict (dict "nodeSelector" (dict "topology.kubernetes.io/zone" $pool.zone)) }}
{{- include "kudu.layers" (list $inherited (omit $pool "flags") $zone) }}
{{- end }}

{{/*
With the chart alone, each StatefulSet rolls by itself, and two at once could take a majority.
So this is "true" if tservers are in several, of which only tserver.rollingPool may then roll.
*/}}
{{- define "kudu.takesTurns" -}}
{{- $used := 0 }}
{{- range include "kudu.groups" . | fromJsonArray | rest }}{{ if .replicas }}{{ $used = add1 $used }}{{ end }}{{ end }}
{{- if and (gt $used 1) (not (.Values.operator).managed) }}true{{ end }}
{{- end }}

{{/*
What location.sh reads: a line for each tserver under the operator, and else for each StatefulSet. Kudu
gives each of three locations a third of all replicas, however few its servers. So groups without
a zone are a location of their own only if there are enough others, or none.
*/}}
{{- define "kudu.locations" -}}
{{- $locations := dict }}
{{- if hasKey (.Values.operator | default dict) "locations" }}
  {{- $locations = .Values.operator.locations }}
{{- else }}
  {{- $zones := list }}
  {{- range .Values.tserver.pools }}{{ if and .zone .replicas }}{{ $zones = append $zones .zone | uniq | sortAlpha }}{{ end }}{{ end }}
  {{- $fallback := lt (len $zones) 3 | ternary (first $zones) "" | default "default" }}
  {{- range include "kudu.groups" . | fromJsonArray | rest }}
    {{- $_ := set $locations (print $.Release.Name "-" .id) (print "/" ((.values).zone | default $fallback)) }}
  {{- end }}
{{- end }}
{{- range $name, $location := $locations }}{{ printf "%s %s\n" $name $location }}{{ end }}
{{- end }}

{{/* Every server that has an address, each with its "role", "id" and "pool", its "ordinal" and its "name". Takes the chart's context. */}}
{{- define "kudu.servers" -}}
{{- $servers := list }}
{{- $groups := include "kudu.groups" . | fromJsonArray }}
{{- /* Clients may still dial the servers of a pool that is gone. */}}
{{- range $name, $held := (.Values.operator).pools }}
  {{- if not (hasKey ($.Values.tserver.pools | default dict) $name) }}
    {{- $groups = append $groups (dict "role" "tserver" "id" (print "tserver-" $name) "pool" $name "services" $held.services) }}
  {{- end }}
{{- end }}
{{- range $group := $groups }}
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
