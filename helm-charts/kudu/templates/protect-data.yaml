{{- /*
Renders nothing. Where Helm can look at the cluster, it refuses at once what the prepare hook and
the start script would refuse later. Claims outlive a release, so an install over old disks is checked too.
*/}}
{{- if not (.Values.operator).managed }}
{{- $name := .Release.Name }}
{{- with (lookup "v1" "ConfigMap" .Release.Namespace (print $name "-config")).data }}
  {{- $live := .fixed | default "" }}
  {{- range $line := include "kudu.fixedNow" $ | splitList "\n" }}
    {{- $setting := splitList ":" $line | first }}
    {{- $pattern := printf "(?m)^%s: .*$" $setting }}
    {{- $old := regexFind $pattern $live }}
    {{- if and $old (ne $old $line) }}
      {{- $prefix := print $setting ": " }}
      {{- $advice := regexFind $pattern (include "kudu.fixedAdvice" $) | trimPrefix $prefix }}
      {{- fail (printf "%s cannot change from %s to %s. %s" $setting (trimPrefix $prefix $old) (trimPrefix $prefix $line) $advice) }}
    {{- end }}
  {{- end }}
{{- else }}
  {{- $disks := dict "master" 0 }}
  {{- range (lookup "v1" "PersistentVolumeClaim" .Release.Namespace "").items }}
    {{- $server := trimPrefix (printf "data-0-%s-" $name) .metadata.name }}
    {{- /* The last test leaves out the claims of a release whose name is this one's with -tserver. */}}
    {{- if and (ne $server .metadata.name) (regexMatch "^(master|tserver(-[a-z][a-z0-9]*)?)-[0-9]+$" $server) (not (regexMatch "^tserver-(master|tserver)-" $server)) }}
      {{- $id := regexReplaceAll "-[0-9]+$" $server "" }}
      {{- $_ := set $disks $id (splitList "-" $server | last | add1 | max (get $disks $id | default 0)) }}
    {{- end }}
  {{- end }}
  {{- if and $disks.master (ne (int $disks.master) (int .Values.master.replicas)) }}
    {{- fail (printf "master.replicas is %d, but an earlier release left the claims of %d masters. Install with that number; changing it needs the operator" (int .Values.master.replicas) $disks.master) }}
  {{- end }}
  {{- $wanted := dict }}
  {{- range include "kudu.groups" . | fromJsonArray }}{{ $_ := set $wanted .id .replicas }}{{ end }}
  {{- range $id, $count := omit $disks "master" }}
    {{- $replicas := get $wanted $id | int }}
    {{- if gt (int $count) $replicas }}
      {{- fail (printf "%s.replicas is %d, but an earlier release left the claims of %d tservers, which may hold data. Install with that number, and lower it with helm upgrade, which drains them" (replace "-" ".pools." $id) $replicas $count) }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}
