{{- /* The operator's runs of Kudu's rebalancer. A Job cannot be edited, so its name follows its pod. */}}
{{- $operator := .Values.operator | default dict }}
{{- if and $operator.managed $operator.rebalanceRun }}
{{- $run := int $operator.rebalanceRun | toString }}
{{- $job := dict "root" . "role" "rebalancer" "annotations" (dict "kuduoperator.io/run" $run) "scripts" (list "job-rebalance") "main" "rebalance" }}
{{- $pod := include "kudu.jobPod" $job }}
apiVersion: batch/v1
kind: Job
metadata: {{- include "kudu.metadata" (set $job "name" (printf "%s-%s-%s" (include "kudu.name" $job) $run (sha256sum $pod | trunc 6))) | nindent 2 }}
spec:
  backoffLimit: 1
  template: {{- $pod | nindent 4 }}
{{- end }}
