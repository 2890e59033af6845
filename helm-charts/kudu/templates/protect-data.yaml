{{- /*
Renders nothing. Where Helm can look at the cluster, it refuses at once what the prepare hook and
the start script would refuse later. Claims outlive a release, so an install over old disks is checked too.
*/}}
{{- if not (.Values.operator).managed }}
{{- $name := .Release.Name }}
{{- with (lookup "v1" "ConfigMap" .Release.Namespace (print $name "-config")).data }}
  {{- $live := .fixed | default "" }}
  {{- range $line := include "kudu.fixed" $ | splitList "\n" }}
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
  {{- $disks := dict "master" 0 "tserver" 0 }}
  {{- range (lookup "v1" "PersistentVolumeClaim" .Release.Namespace "").items }}
    {{- if regexMatch (printf "^data-0-%s-(master|tserver)-[0-9]+$" $name) .metadata.name }}
      {{- $words := splitList "-" .metadata.name | reverse }}
      {{- $_ := set $disks (index $words 1) (first $words | add1 | max (get $disks (index $words 1))) }}
    {{- end }}
  {{- end }}
  {{- if and $disks.master (ne (int $disks.master) (int .Values.master.replicas)) }}
    {{- fail (printf "master.replicas is %d, but an earlier release left the claims of %d masters. Install with that number; changing it needs the operator" (int .Values.master.replicas) $disks.master) }}
  {{- end }}
  {{- if gt (int $disks.tserver) (int .Values.tserver.replicas) }}
    {{- fail (printf "tserver.replicas is %d, but an earlier release left the claims of %d tservers, which may hold data. Install with that number, and lower it with helm upgrade, which drains them" (int .Values.tserver.replicas) $disks.tserver) }}
  {{- end }}
{{- end }}
{{- end }}
