{{- /* Renders nothing. These are the CRD's rules on what is exposed, and what the chart alone must be told. */}}
{{- $external := .Values.external }}
{{- if not $external.allowUnauthenticated }}
  {{- if and (ne $external.type "None") (not .Values.security.kerberos) }}
    {{- fail "external.type would make everyone who reaches those addresses a superuser. Set security.kerberos, or accept that with external.allowUnauthenticated: true" }}
  {{- end }}
  {{- range list "master" "tserver" }}
    {{- if and (include "kudu.uiIsPublished" (dict "root" $ "role" .)) (not $.Values.security.web.spnego) }}
      {{- fail (printf "%s.ui would show schemas, flags and logs with no login. Set security.web.spnego, or accept that with external.allowUnauthenticated: true" .) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- if and $external.host $external.domain }}
  {{- fail "external.host and external.domain both name the servers: keep one" }}
{{- end }}
{{- if and (eq $external.type "LoadBalancer") (or $external.host $external.firstNodePorts) }}
  {{- fail "external.host and external.firstNodePorts need external.type NodePort" }}
{{- end }}
{{- if and (eq $external.type "NodePort") (or $external.sourceRanges $external.loadBalancerClass) }}
  {{- fail "external.sourceRanges and external.loadBalancerClass need external.type LoadBalancer. Guard node ports with the nodes' firewall" }}
{{- end }}
{{- $group := "^(master|tserver(-[a-z][a-z0-9]*)?)" }}
{{- range $name, $_ := $external.firstNodePorts }}
  {{- if not (regexMatch (print $group "$") $name) }}
    {{- fail (printf "external.firstNodePorts has %q: the keys are master, tserver and tserver-<pool>" $name) }}
  {{- end }}
{{- end }}
{{- range $name, $own := $external.servers }}
  {{- if not (regexMatch (print $group "-(0|[1-9][0-9]*)$") $name) }}
    {{- fail (printf "external.servers has %q: the keys are pod names without the cluster's name, such as master-0 or tserver-2" $name) }}
  {{- end }}
  {{- if and $own.loadBalancerIP (eq $external.type "NodePort") }}
    {{- fail "a loadBalancerIP in external.servers needs external.type LoadBalancer" }}
  {{- end }}
{{- end }}

{{- $taken := dict }}
{{- range $server := include "kudu.externalServers" . | fromJsonArray }}
  {{- $key := trimPrefix (print $.Release.Name "-") .name }}
  {{- if not (or .address ($.Values.operator).managed) }}
    {{- $advice := printf "external.domain, or external.servers.%s.loadBalancerIP" $key }}
    {{- if eq $external.type "NodePort" }}
      {{- $advice = printf "external.host and external.firstNodePorts.%s" .id }}
    {{- end }}
    {{- fail (printf "%s must know its outside address when it starts, and only the operator can learn one that Kubernetes assigns. Set %s" .name $advice) }}
  {{- end }}
  {{- range compact (list (empty .nodePort | ternary "" (printf "node port %d" (int .nodePort))) (empty .own.loadBalancerIP | ternary "" (printf "IP %v" .own.loadBalancerIP)) .dial) }}
    {{- if hasKey $taken . }}
      {{- fail (printf "external gives both %s and %s the %s. Every server needs its own" (get $taken .) $server.name (contains " " . | ternary . (print "address " .))) }}
    {{- end }}
    {{- $_ := set $taken . $server.name }}
  {{- end }}
{{- end }}
