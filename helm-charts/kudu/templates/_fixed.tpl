{{/* The settings that the chart alone cannot change, as "name: value" lines. The ConfigMap records them. */}}
{{- define "kudu.fixed" -}}
clusterDomain: {{ .Values.clusterDomain }}
master.replicas: {{ int .Values.master.replicas }}
security.kerberos.realm: {{ (.Values.security.kerberos).realm | default "(none)" }}
master.ports.rpc: {{ int .Values.master.ports.rpc }}
tserver.ports.rpc: {{ int .Values.tserver.ports.rpc }}
{{- range include "kudu.groups" . | fromJsonArray }}
{{- $group := replace "-" ".pools." .id }}
{{- $storage := (.settings | default (get $.Values .role)).storage }}
{{- with .values }}
{{ $group }}.zone: {{ .zone | default "unset" }}
{{- end }}
{{- if eq .role "tserver" }}
{{ $group }}.storage.dataDisks: {{ int $storage.dataDisks }}
{{ $group }}.storage.wal: {{ empty $storage.wal | ternary "shared" "separate" }}
{{- end }}
{{ $group }}.storage.accessModes: {{ toJson $storage.accessModes }}
{{- range $path, $disk := dict "storage" $storage "storage.wal" $storage.wal }}
{{- if $disk }}
{{ $group }}.{{ $path }}.size: {{ include "kudu.bytes" $disk.size }} bytes
{{ $group }}.{{ $path }}.storageClassName: {{ hasKey $disk "storageClassName" | ternary (toJson $disk.storageClassName) "unset" }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{/*
Those that this upgrade must leave as they are. Kerberos may change in one that leaves the pods stopped, but
not as they resume: a pool that waits for its turn would start from its old template, with no keytab.
*/}}
{{- define "kudu.fixedNow" -}}
{{- $fixed := include "kudu.fixed" . }}
{{- .Values.hibernated | ternary (regexReplaceAll "(?m)^security[.]kerberos[.]realm: .*\n" $fixed "") $fixed }}
{{- end }}

{{/* What to do instead, as a "name: advice" line for each of those settings. */}}
{{- define "kudu.fixedAdvice" -}}
{{- range include "kudu.fixed" . | splitList "\n" }}
  {{- $name := splitList ":" . | first }}
  {{- if or (eq $name "master.replicas") (hasSuffix ".size" $name) }}
    {{- printf "%s: Adding or removing masters and growing volumes need the operator. Keep the old value, and let a KuduCluster with adopt: true take this release over first.\n" $name }}
  {{- else if eq $name "security.kerberos.realm" }}
    {{- printf "%s: Old and new servers could not talk to each other. Upgrade with hibernated=true first, make this change while it is still true, and then resume.\n" $name }}
  {{- else if regexMatch "^tserver[.](storage|pools)[.]" $name }}
    {{- printf "%s: It is stored with the data. Keep the old value, and move the data to a new pool.\n" $name }}
  {{- else }}
    {{- printf "%s: It is stored with the data. Keep the old value, or install a new cluster and copy the tables with 'kudu table copy'.\n" $name }}
  {{- end }}
{{- end }}
{{- end }}

{{/* A quantity as a whole number, so that 0.5Gi equals 512Mi. The schema has checked its form. */}}
{{- define "kudu.bytes" -}}
{{- $text := toJson . | trimAll "\"" }}
{{- $unit := regexFind "[A-Za-z]+$" $text }}
{{- $factors := dict "" 1 "n" 1e-9 "u" 1e-6 "m" 1e-3 "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12 "P" 1e15 "E" 1e18
  "Ki" 0x1p10 "Mi" 0x1p20 "Gi" 0x1p30 "Ti" 0x1p40 "Pi" 0x1p50 "Ei" 0x1p60 }}
{{- mulf (trimSuffix $unit $text) (get $factors $unit) | ceil | printf "%.0f" }}
{{- end }}
