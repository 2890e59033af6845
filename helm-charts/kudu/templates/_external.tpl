{{/*
Clients outside Kubernetes, through Kudu's proxied RPC: each server listens on a second port, and
tells those who arrive there the outside addresses. The addresses that Kudu stores stay as they are.
*/}}

{{/* That second port of a role. */}}
{{- define "kudu.externalPort" -}}
{{- $ports := (get .root.Values .role).ports }}
{{- without (list 7052 7053 7054) (int $ports.rpc) (int $ports.web) | first }}
{{- end }}

{{/*
The servers of kudu.servers that are exposed. Takes the chart's context. Each also has:

  own       its entry in external.servers
  nodePort  the one to ask for, or 0
  address   what it tells clients. It is empty while unknown, and :PORT for that of its node
  dial      the same with the node's address filled in
*/}}
{{- define "kudu.externalServers" -}}
{{- $external := .Values.external }}
{{- $operator := .Values.operator | default dict }}
{{- $masters := dig "publishedMasters" .Values.master.replicas $operator | int }}
{{- $isNodePort := eq $external.type "NodePort" }}
{{- $servers := list }}
{{- if ne $external.type "None" }}
{{- range $server := include "kudu.servers" . | fromJsonArray }}
{{- if or (ne .role "master") (lt (int .ordinal) $masters) }}
  {{- $own := get ($external.servers | default dict) (printf "%s-%d" .id (int .ordinal)) | default dict }}
  {{- $assigned := dig "assigned" .name dict $operator }}
  {{- $first := get ($external.firstNodePorts | default dict) .id }}
  {{- $nodePort := $own.nodePort | default (empty $first | ternary 0 (add $first .ordinal)) | int }}
  {{- $port := $isNodePort | ternary ($nodePort | default $assigned.nodePort) (get $.Values .role).ports.rpc | int }}
  {{- $named := $own.host | default (empty $external.domain | ternary $external.host (print .name "." $external.domain)) }}
  {{- $host := coalesce $named $assigned.host $own.loadBalancerIP }}
  {{- $dial := and $host $port | empty | ternary "" (printf "%v:%d" $host $port) }}
  {{- $address := and $isNodePort $port (not $named) $operator.managed | empty | ternary $dial (printf ":%d" $port) }}
  {{- $servers = append $servers (merge (dict "own" $own "nodePort" $nodePort "address" $address "dial" $dial) $server) }}
{{- end }}
{{- end }}
{{- end }}
{{- toJson $servers }}
{{- end }}

{{/* The masters' outside addresses, as far as they are known. Takes the chart's context. */}}
{{- define "kudu.externalMasters" -}}
{{- $addresses := list }}
{{- range include "kudu.externalServers" . | fromJsonArray }}
  {{- if eq .role "master" }}{{ $addresses = append $addresses .dial }}{{ end }}
{{- end }}
{{- compact $addresses | join "," }}
{{- end }}

{{/* For external.sh: a line "pod port address" for each server. Takes the chart's context. */}}
{{- define "kudu.externalLines" -}}
{{- range include "kudu.externalServers" . | fromJsonArray }}
  {{- printf "%s %s %s\n" .name (include "kudu.externalPort" (dict "root" $ "role" .role)) .address }}
{{- end }}
{{- end }}

{{/*
What the chart alone restarts a group's pods for. The entries of single tservers are left
out, since adding one for a new server must not restart the others.
*/}}
{{- define "kudu.externalSettings" -}}
{{- with .root.Values.external }}
{{- if ne .type "None" }}
{{- list .type .domain .host (get (.firstNodePorts | default dict) $.id) | toJson }}
{{- if eq $.role "master" }}{{ include "kudu.externalMasters" $.root }}{{ end }}
{{- end }}
{{- end }}
{{- end }}
