{{/*
The Job of a KuduOperation, which the operator renders by itself, outside the release. Takes "root", and "main", the
function to call. For the type Job, the operator puts the user's image and command in the container.
*/}}
{{- define "kudu.operationJob" -}}
{{- $job := dict "root" .root "role" "operation" "name" .root.Release.Name "scripts" (list "job-check") "main" .main -}}
apiVersion: batch/v1
kind: Job
metadata: {{- include "kudu.metadata" $job | nindent 2 }}
spec:
  template: {{- include "kudu.jobPod" $job | nindent 4 }}
{{- end }}
