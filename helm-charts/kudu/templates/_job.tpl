{{/*
The pod of a Job or test. Takes "root", "role" (its component), "scripts" (names in files/) and
"main" (the function to call), and optionally "env" and "annotations". It runs where the masters may.
*/}}
{{- define "kudu.jobPod" -}}
{{- $values := .root.Values }}
{{- $master := dict "root" .root "role" "master" }}
{{- $script := "" }}
{{- range concat (list "job" "job-login") .scripts }}
  {{- $script = print $script ($.root.Files.Get (printf "files/%s.sh" .)) }}
{{- end }}
{{- /* Argo CD runs a hook before it creates anything else. */}}
{{- $credentials := include "kudu.credentials" (dict "root" .root "optional" true) | fromYaml }}
{{- $container := include "kudu.container" $master | fromYaml }}
{{- $_ := set $container.resources "requests" (dict "cpu" "10m" "memory" "64Mi") -}}
metadata:
  labels: {{- include "kudu.layers" (list $values.commonLabels $values.jobs.podLabels (include "kudu.selector" . | fromYaml)) | nindent 4 }}
  annotations: {{- include "kudu.layers" (list (include "kudu.meshAnnotations" . | fromYaml) $values.jobs.podAnnotations .annotations) | nindent 4 }}
spec:
  restartPolicy: Never
  {{- /* The chart's own ServiceAccount does not exist before the first sync. */}}
  {{- with $values.serviceAccount.name }}
  serviceAccountName: {{ quote . }}
  {{- end }}
  automountServiceAccountToken: false
  enableServiceLinks: false
  securityContext: {{- include "kudu.podSecurityContext" $master | nindent 4 }}
  {{- range $key, $value := set (pick $values.master "nodeSelector" "tolerations") "imagePullSecrets" $values.image.pullSecrets }}
  {{- if $value }}
  {{- dict $key $value | toYaml | nindent 2 }}
  {{- end }}
  {{- end }}
  containers:
    - name: kudu
      {{- toYaml $container | nindent 6 }}
      command: {{- list "bash" "-c" (print $script .main "\n") .role "/dev/termination-log" | toYaml | nindent 8 }}
      env:
        - name: KUDU_MASTERS
          valueFrom: {configMapKeyRef: {name: {{ .root.Release.Name }}-connection, key: masterAddresses, optional: true}}
        - {name: KUDU_USER_NAME, value: kudu}
        {{- with concat $credentials.env (.env | default list) }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      volumeMounts:
        - {name: kudu-tmp, mountPath: /tmp}
        {{- range $credentials.volumeMounts }}
        - {{ toJson . }}
        {{- end }}
  volumes:
    - {name: kudu-tmp, emptyDir: {}}
    {{- range $credentials.volumes }}
    - {{ toJson . }}
    {{- end }}
{{- end }}

{{/* A hook's Job. Takes "root", "events", "scripts", "env" and "role", which is also the function to call. */}}
{{- define "kudu.hook" -}}
{{- $env := concat .env (list
  (dict "name" "TSERVERS" "value" (include "kudu.tserverAddresses" .root))
  (dict "name" "KUDU_WEB_SECURED" "value" (include "kudu.webIsSecured" .root))
  (dict "name" "OUTSIDE_MASTERS" "value" (.root.Values.hibernated | ternary "" (include "kudu.externalMasters" .root | replace "," " ")))
  (dict "name" "TSERVER_PREFIX" "value" (print .root.Release.Name "-tserver-"))
  (dict "name" "REBALANCE" "value" (toString .root.Values.rebalance.enabled))) }}
{{- $annotations := dict
  "helm.sh/hook" .events
  "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded"
  "helm.sh/hook-output-log-policy" "hook-failed" }}
{{- $pod := dict "root" .root "role" .role "main" .role "env" $env "scripts" (concat (list "ask" "job-survey") .scripts) -}}
apiVersion: batch/v1
kind: Job
metadata: {{- include "kudu.metadata" (dict "root" .root "role" .role "name" (include "kudu.name" .) "annotations" $annotations) | nindent 2 }}
spec:
  {{- /* The script tries again by itself. */}}
  backoffLimit: 0
  ttlSecondsAfterFinished: 86400
  template: {{- include "kudu.jobPod" $pod | nindent 4 }}
{{- end }}
