{{/* Flags that users cannot set, each with the reason. */}}
{{- define "kudu.reservedFlags" -}}
{{- range list "flagfile" "fromenv" "tryfromenv" }}
{{ . }}: it would bring in flags unchecked; list them here instead
{{- end }}
{{- range list "master_addresses" "tserver_master_addrs" "rpc_advertised_addresses" "webserver_advertised_addresses" }}
{{ . }}: the chart gives every server its address
{{- end }}
{{- range list "rpc_bind_addresses" "webserver_interface" "webserver_port" }}
{{ . }}: use master.ports and tserver.ports
{{- end }}
{{- range list "rpc_proxied_addresses" "rpc_proxy_advertised_addresses" "master_rpc_proxy_advertised_addresses" }}
{{ . }}: use external
{{- end }}
{{- range list "fs_data_dirs" "fs_metadata_dir" "fs_wal_dir" }}
{{ . }}: use master.storage and tserver.storage
{{- end }}
{{- range list "builtin_ntp_servers" "time_source" "use_hybrid_clock" "wall_clock_jump_detection" }}
{{ . }}: use clock.source and clock.servers
{{- end }}
webserver_enabled: the probes need the web server
{{- range list "certificate_file" "private_key_file" "password_file" "require_spnego" }}
webserver_{{ . }}: use security.web, which keeps the probes working
{{- end }}
{{- range concat (list "keytab_file" "principal") (.kerberos | ternary (list "rpc_authentication" "rpc_encryption" "superuser_acl" "user_acl") list) }}
{{ . }}: security.kerberos sets it
{{- end }}
location_mapping_cmd: use tserver.zonesFromNodes, or the zone of a pool
logtostderr: Kudu's log goes to the container's log
{{- end }}

{{/* Checks one of the user's maps ("flags", found at "path"), and returns it with plain names and text values. */}}
{{- define "kudu.userFlags" -}}
{{- $reserved := and .flags (include "kudu.reservedFlags" . | fromYaml) }}
{{- $flags := dict }}
{{- $spellings := dict }}
{{- range $key, $value := .flags }}
  {{- $where := printf "%s: %q" $.path $key }}
  {{- if not (regexMatch "^-{0,2}[a-z][a-z0-9_-]{0,127}$" $key) }}
    {{- fail (printf "%s is not a flag name: use at most 128 lower-case letters, digits, _ and -, and give the value separately" $where) }}
  {{- end }}
  {{- $name := regexReplaceAll "^-+" $key "" | replace "-" "_" }}
  {{- /* Kudu reads --nofoo as --foo=false. */}}
  {{- $flag := trimPrefix "no" $name }}
  {{- with get $reserved $flag }}
    {{- fail (printf "%s cannot be set: %s" $where .) }}
  {{- end }}
  {{- with get $spellings $flag }}
    {{- fail (printf "%s and %q are the same flag: keep one" $where .) }}
  {{- end }}
  {{- $_ := set $spellings $flag $key }}
  {{- if has (kindOf $value) (list "map" "slice" "invalid") }}
    {{- fail (printf "%s needs a string, a number or a boolean; write a list as \"a,b\"" $where) }}
  {{- end }}
  {{- if and (kindIs "float64" $value) (or (ge $value 9007199254740992.0) (le $value -9007199254740992.0)) }}
    {{- fail (printf "%s is too large to be read exactly as a number: put it in quotes" $where) }}
  {{- end }}
  {{- if and (eq $name "umask") (not (kindIs "string" $value)) }}
    {{- fail (printf "%s is octal, which YAML would convert: put it in quotes, or use --set-string" $where) }}
  {{- end }}
  {{- $text := kindIs "string" $value | ternary (toString $value) (toJson $value) }}
  {{- if regexMatch "[\\x00\\n\\r]" $text }}
    {{- fail (printf "%s must be one line of text" $where) }}
  {{- end }}
  {{- if and (eq $name "memory_limit_hard_bytes") (not (regexMatch "^(-1|0|[1-9][0-9]{0,15})$" $text)) }}
    {{- fail (printf "%s needs a plain number of bytes, not %q; without it, the limit follows resources" $where $text) }}
  {{- end }}
  {{- if and (has $flag $.unlocks) (not (and (eq $flag $name) (eq $text "true"))) }}
    {{- fail (printf "%s can only be true: the chart's clock flags need it" $where) }}
  {{- end }}
  {{- $_ = set $flags $name $text }}
{{- end }}
{{- toYaml $flags }}
{{- end }}

{{/* A role's flags, except those that follow a count or the container's memory. */}}
{{- define "kudu.flags" -}}
{{- $values := .root.Values }}
{{- $server := get $values .role }}
{{- /*
Kudu's own trusted subnets would reject pod networks such as 100.64.0.0/10. In 1.18.1 the kudu
program raises the two size limits for its tools, and servers inherit that. Minidumps and the
diagnostics log would fill /tmp.
*/}}
{{- $defaults := dict
  "rpc_encryption" "required"
  "trusted_subnets" "0.0.0.0/0"
  "rpc_max_message_size" "52428800"
  "tablet_transaction_memory_limit_mb" "64"
  "enable_minidumps" "false"
  "metrics_log_interval_ms" "0"
  "webserver_doc_root" "/opt/kudu/www" }}
{{- if eq .role "master" }}
  {{- /* A new master that gives up waiting for the others is left half-formatted. */}}
  {{- $_ := set $defaults "raft_get_node_instance_timeout_ms" "3600000" }}
  {{- /* After a lost disk, a Java client can miss a change of leader until this ends. Its writes time out after 30 s. */}}
  {{- $_ := set $defaults "table_locations_ttl_ms" "15000" }}
{{- end }}
{{- /* Left to itself, jump detection asks the cloud's metadata address. A laptop's sleep would trip it. */}}
{{- $unsynchronized := eq $values.clock.source "unsynchronized" }}
{{- $own := dict
  "logtostderr" "true"
  "rpc_bind_addresses" (printf "0.0.0.0:%d" (int $server.ports.rpc))
  "webserver_port" (int $server.ports.web | toString)
  "time_source" ($unsynchronized | ternary "system_unsync" $values.clock.source)
  "wall_clock_jump_detection" ($unsynchronized | ternary "disabled" "enabled")
  "unlock_experimental_flags" "true" }}
{{- if eq .role "master" }}
  {{- $_ := set $own "location_mapping_cmd" "/bin/bash /etc/kudu/location.sh" }}
{{- end }}
{{- if $unsynchronized }}
  {{- $_ := set $own "unlock_unsafe_flags" "true" }}
{{- end }}
{{- with $values.clock.servers }}
  {{- $_ := set $own "builtin_ntp_servers" (join "," .) }}
{{- end }}
{{- $unlocks := pick $own "unlock_experimental_flags" "unlock_unsafe_flags" | keys }}
{{- $kerberos := not (empty $values.security.kerberos) }}
{{- $shared := include "kudu.userFlags" (dict "path" "flags" "flags" $values.flags "unlocks" $unlocks "kerberos" $kerberos) }}
{{- $ofRole := include "kudu.userFlags" (dict "path" (print .role ".flags") "flags" $server.flags "unlocks" $unlocks "kerberos" $kerberos) }}
{{- $ofPool := include "kudu.userFlags" (dict "path" (printf "tserver.pools.%v.flags" .pool) "flags" (.values).flags "unlocks" $unlocks "kerberos" $kerberos) }}
{{- $flags := include "kudu.layers" (list $defaults (fromYaml $shared) (fromYaml $ofRole) (fromYaml $ofPool) $own (include "kudu.securityFlags" .root | fromYaml) (include "kudu.directoryFlags" . | fromYaml)) | fromYaml }}
{{- /* The operator and the Jobs are kudu. A list of superusers replaces that name, and Ranger hides tables from it in silence. */}}
{{- range $acl, $applies := dict "superuser_acl" $flags.superuser_acl "trusted_user_acl" $flags.ranger_config_path }}
  {{- $users := get $flags $acl | splitList "," | compact }}
  {{- if and $applies (not (has "kudu" $users)) (not (and (eq $acl "superuser_acl") (has "*" $users))) }}
    {{- $_ := set $flags $acl (prepend $users "kudu" | join ",") }}
  {{- end }}
{{- end }}
{{- toYaml $flags }}
{{- end }}

{{/* A role's flags as the start script and the operator read them: one --name=value a line, sorted by name. */}}
{{- define "kudu.flagLines" -}}
{{- $flags := include "kudu.flags" . | fromYaml }}
{{- if and (eq .role "master") (not (hasKey $flags "default_num_replicas")) }}
  {{- $tservers := dig "targetTservers" (include "kudu.total" (dict "root" .root "role" "tserver" "count" "replicas")) (.root.Values.operator | default dict) }}
  {{- $_ := set $flags "default_num_replicas" (lt (int $tservers) 3 | ternary "1" "3") }}
{{- end }}
{{- range $name, $value := $flags }}
  {{- printf "--%s=%s\n" $name $value }}
{{- end }}
{{- end }}
