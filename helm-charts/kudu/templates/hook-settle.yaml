{{- /* Waits for the tservers, unregisters those that went, and rebalances. Stopped servers would never register. */}}
{{- if not (or (.Values.operator).managed .Values.hibernated .Values.suspend) }}
{{ include "kudu.hook" (dict "root" . "role" "settle" "events" "post-install,post-upgrade,post-rollback" "scripts" (list "job-rebalance" "job-settle") "env" list) }}
{{- end }}
