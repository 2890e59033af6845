{{- /* Renders nothing. These are the CRD's rules that values.schema.json cannot express. */}}
{{- /* Limits come first, since Helm renders this file before the others. */}}
{{- if gt (omit .Values "patches" "operator" "global" | toRawJson | len) 262144 }}
  {{- fail "the values, less the patches, are over 256 KiB as JSON. Move long text to a ConfigMap, and mount it with extraVolumes" }}
{{- end }}
{{- if and (gt (len (.Values.tserver.pools | default dict)) 16) (not (.Values.operator).managed) }}
  {{- fail "tserver.pools: a cluster may have 16 pools" }}
{{- end }}
{{- if gt (include "kudu.total" (dict "root" . "role" "tserver" "count" "replicas") | int) 1000 }}
  {{- fail "tserver.replicas: a cluster may have 1000 tablet servers in all: lower this, or the replicas of a pool" }}
{{- end }}
{{- range $path, $entries := dict "commonLabels" .Values.commonLabels "commonAnnotations" .Values.commonAnnotations "external.annotations" .Values.external.annotations }}
  {{- $size := 0 }}
  {{- range $key, $value := $entries }}{{ $size = print $key $value | splitList "" | len | add $size }}{{ end }}
  {{- if gt $size 4096 }}
    {{- fail (printf "%s: these are copied to every server's Service, so keys and values may have 4096 characters in all" $path) }}
  {{- end }}
{{- end }}
{{- /* Linux starts no program with a variable of over 128 KiB. */}}
{{- if and (not (.Values.operator).managed) (gt (include "kudu.tserverAddresses" . | len) 131000) }}
  {{- fail "the tablet servers' addresses are over 131000 characters together, too many for the chart's hooks. Use shorter names, or the operator" }}
{{- end }}
{{- if not (regexMatch "^[a-z]([-a-z0-9]{0,29}[a-z0-9])?$" .Release.Name) }}
  {{- fail (printf "the release name %q is part of every server's host name: use at most 31 lower-case letters, digits and hyphens, starting with a letter" .Release.Name) }}
{{- end }}
{{- if eq (eq .Values.clock.source "builtin") (empty .Values.clock.servers) }}
  {{- fail "clock.source builtin needs clock.servers, and no other source uses them" }}
{{- end }}
{{- if and .Values.suspend (not (regexMatch (printf "^%s-(master|tserver(-[a-z][a-z0-9]*)?)-[0-9]+$" .Release.Name) .Values.suspend)) }}
  {{- fail (printf "suspend must name a pod of this cluster, such as %s-tserver-0" .Release.Name) }}
{{- end }}
{{- if and .Values.patches (not (.Values.operator).managed) }}
  {{- fail "patches are applied by the operator. With the chart alone, use helm --post-renderer or kustomize, or let a KuduCluster with adopt: true take this release over" }}
{{- end }}
{{- range $role := list "master" "tserver" }}
  {{- $server := get $.Values $role }}
  {{- if eq (int $server.ports.rpc) (int $server.ports.web) }}
    {{- fail (printf "%s.ports: the rpc and web ports must differ" $role) }}
  {{- end }}
  {{- if and $server.ui.nodePort (eq $server.ui.type "ClusterIP") }}
    {{- fail (printf "%s.ui.nodePort needs ui.type NodePort or LoadBalancer" $role) }}
  {{- end }}
{{- end }}
{{- range $name, $_ := .Values.tserver.pools }}
  {{- if or (not (regexMatch "^[a-z][a-z0-9]{0,11}$" $name)) (has $name (list "ui" "default" "master" "tserver" "true" "false")) }}
    {{- fail (printf "tserver.pools: the name %q is part of its servers' host names: use a lower-case letter and up to 11 more letters or digits, but not ui, default, master, tserver, true or false. Quote a name such as y or no, which YAML reads as true or false" $name) }}
  {{- end }}
{{- end }}
{{- if eq (include "kudu.total" (dict "root" . "role" "tserver" "count" "replicas")) "0" }}
  {{- fail "tserver.replicas: a cluster needs a tablet server: raise this, or the replicas of a pool. To stop every pod, set hibernated" }}
{{- end }}
{{- with $pool := include "kudu.takesTurns" . | empty | ternary "" .Values.tserver.rollingPool }}
  {{- if not (or (eq $pool "default") (hasKey $.Values.tserver.pools $pool)) }}
    {{- fail (printf "tserver.rollingPool: there is no pool %q. Name one of tserver.pools, or default for the tservers outside them" $pool) }}
  {{- end }}
{{- end }}
{{- range include "kudu.groups" . | fromJsonArray }}
  {{- $group := replace "-" ".pools." .id }}
  {{- $server := .settings | default (get $.Values .role) }}
  {{- range $path, $disk := dict "storage" $server.storage "storage.wal" $server.storage.wal }}
    {{- if and $disk (lt (include "kudu.bytes" $disk.size | float64) 0x1p20) }}
      {{- fail (printf "%s.%s.size is below 1Mi: give it a unit, as in 50Gi" $group $path) }}
    {{- end }}
  {{- end }}
{{- end }}
