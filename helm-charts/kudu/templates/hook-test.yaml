{{- /* A pod that stays, since helm test --logs shows nothing else. */}}
{{- if not (.Values.operator).managed }}
{{- $test := dict "root" . "role" "test" "scripts" (list "job-test") "main" "test_cluster" }}
{{- $pod := include "kudu.jobPod" $test | fromYaml }}
{{- $_ := set $test "annotations" (dict "helm.sh/hook" "test" "helm.sh/hook-delete-policy" "before-hook-creation") }}
apiVersion: v1
kind: Pod
metadata: {{- include "kudu.layers" (list $pod.metadata (include "kudu.metadata" (set $test "name" (include "kudu.name" $test)) | fromYaml)) | nindent 2 }}
spec: {{- toYaml $pod.spec | nindent 2 }}
{{- end }}
