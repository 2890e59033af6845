{{- /*
Renders nothing. The chart alone cannot move data, so it refuses what would strand some, before
any object changes. Claims outlive a release, so a new install over old disks is checked too.
*/}}
{{- if not (.Values.operator).managed }}
{{- $name := .Release.Name }}
{{- $claims := (lookup "v1" "PersistentVolumeClaim" .Release.Namespace "").items }}
{{- $existing := dict }}
{{- range $role := list "master" "tserver" }}
  {{- $set := printf "%s-%s" $name $role }}
  {{- $count := int ((lookup "apps/v1" "StatefulSet" $.Release.Namespace $set).spec).replicas }}
  {{- range $claims }}
    {{- if regexMatch (printf "^data-0-%s-[0-9]+$" $set) .metadata.name }}
      {{- $count = splitList "-" .metadata.name | last | add1 | max $count }}
    {{- end }}
  {{- end }}
  {{- $_ := set $existing $role (int $count) }}
{{- end }}

{{- if and $existing.master (ne $existing.master (int .Values.master.replicas)) }}
  {{- fail (printf "master.replicas cannot go from %d to %d: new masters could outvote those that hold the catalog. Keep %d, or install a new cluster and copy the tables with 'kudu table copy'" $existing.master (int .Values.master.replicas) $existing.master) }}
{{- end }}
{{- if gt $existing.tserver (int .Values.tserver.replicas) }}
  {{- fail (printf "tserver.replicas cannot go from %d down to %d: the chart alone does not move data off the servers that would go, as the operator does. Keep %d, or first empty them with 'kudu cluster rebalance --ignored_tservers=<UUIDs> --move_replicas_from_ignored_tservers', check each with 'kudu remote_replica list', scale the StatefulSet %s-tserver down and delete their claims" $existing.tserver (int .Values.tserver.replicas) $existing.tserver $name) }}
{{- end }}

{{- with $stored := (lookup "v1" "ConfigMap" .Release.Namespace (print $name "-config")).data }}
  {{- $advice := "Keep the old values, or install a new cluster and copy the tables with 'kudu table copy'" }}
  {{- if ne $stored.masters (include "kudu.masterList" $) }}
    {{- fail (printf "clusterDomain, master.replicas and master.ports.rpc cannot be changed: Kudu has stored the addresses %s. %s" $stored.masters $advice) }}
  {{- end }}
  {{- $wanted := include "kudu.flagLines" (dict "root" $ "role" "tserver") | splitList "\n" }}
  {{- range regexFindAll "(?m)^--(fs_data_dirs|fs_wal_dir|rpc_bind_addresses)=.*$" (get $stored "tserver.flags") -1 }}
    {{- if not (has . $wanted) }}
      {{- fail (printf "tserver.storage and tserver.ports.rpc cannot be changed: the tablet servers were formatted with %s. %s" . $advice) }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}
