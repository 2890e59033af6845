{{- /* Waits for the tservers, unregisters those that went, and rebalances. Stopped servers would never register. */}}
{{- if not (or (.Values.operator).managed .Values.hibernated .Values.suspend) }}
{{- $default := include "kudu.flagLines" (dict "root" . "role" "master") | regexFind "(?m)^--default_num_replicas=.*$" | trimPrefix "--default_num_replicas=" }}
{{ include "kudu.hook" (dict "root" . "role" "settle" "events" "post-install,post-upgrade,post-rollback" "scripts" (list "job-rebalance" "job-settle") "env" (list (dict "name" "DEFAULT_REPLICAS" "value" $default))) }}
{{- end }}
