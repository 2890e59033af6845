{{- /* Renders nothing. These are the CRD's rules that values.schema.json cannot express. */}}
{{- if not (regexMatch "^[a-z]([-a-z0-9]{0,29}[a-z0-9])?$" .Release.Name) }}
  {{- fail (printf "the release name %q is part of every server's host name: use at most 31 lower-case letters, digits and hyphens, starting with a letter" .Release.Name) }}
{{- end }}
{{- if eq (eq .Values.clock.source "builtin") (empty .Values.clock.servers) }}
  {{- fail "clock.source builtin needs clock.servers, and no other source uses them" }}
{{- end }}
{{- if and .Values.suspend (not (regexMatch (printf "^%s-(master|tserver)-[0-9]+$" .Release.Name) .Values.suspend)) }}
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
  {{- range $path, $disk := dict "storage" $server.storage "storage.wal" $server.storage.wal }}
    {{- if and $disk (lt (include "kudu.bytes" $disk.size | float64) 0x1p20) }}
      {{- fail (printf "%s.%s.size is below 1Mi: give it a unit, as in 50Gi" $role $path) }}
    {{- end }}
  {{- end }}
{{- end }}
