{{/*
The Job of a KuduOperation, which the operator renders by itself, outside the release. It runs a Check. For the
type Job, the operator puts the user's image and command in its place.
*/}}
{{- define "kudu.operationJob" -}}
{{- $job := dict "root" . "role" "operation" "name" .Release.Name "scripts" (list "job-check") "main" "check" -}}
apiVersion: batch/v1
kind: Job
metadata: {{- include "kudu.metadata" $job | nindent 2 }}
spec:
  template: {{- include "kudu.jobPod" $job | nindent 4 }}
{{- end }}
