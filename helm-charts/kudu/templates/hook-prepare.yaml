{{- /* Refuses what needs the operator, and drains the tservers that go. Argo CD runs it before every sync. */}}
{{- if not (.Values.operator).managed }}
{{- $env := list (dict "name" "FIXED" "value" (include "kudu.fixedNow" .)) (dict "name" "FIXED_ADVICE" "value" (include "kudu.fixedAdvice" .)) }}
{{- $env = append $env (dict "name" "ROLLING_POOL" "value" (include "kudu.takesTurns" . | empty | ternary "" (.Values.tserver.rollingPool | default ""))) }}
{{- range list "fixed" "tservers" "rollingPool" }}
  {{- $key := dict "name" (print $.Release.Name "-config") "key" . "optional" true }}
  {{- $env = append $env (dict "name" (print "LIVE_" (snakecase . | upper)) "valueFrom" (dict "configMapKeyRef" $key)) }}
{{- end }}
{{- /* Helm keeps this hook for a rollback to this revision, which may start from anywhere. */}}
{{- $events := include "kudu.nothingToPrepare" . | empty | ternary "pre-upgrade,pre-rollback" "pre-rollback" }}
{{ include "kudu.hook" (dict "root" . "role" "prepare" "events" $events "scripts" (list "job-drain" "job-prepare") "env" $env) }}
{{- end }}
