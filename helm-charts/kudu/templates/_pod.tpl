{{/*
The pod template of every group. A change here restarts servers, so it holds no count, address
list or chart version, and of the operator's values only the image.
*/}}
{{- define "kudu.pod" -}}
{{- $values := .root.Values }}
{{- $server := .settings | default (get $values .role) }}
{{- $credentials := include "kudu.serverCredentials" . | fromYaml }}
{{- $annotations := dict
  "kubectl.kubernetes.io/default-container" "kudu"
  "kuduoperator.io/flags-checksum" (print (include "kudu.flags" .) (include "kudu.externalSettings" .) | sha256sum) -}}
metadata:
  labels: {{- include "kudu.layers" (list $values.commonLabels $server.podLabels (include "kudu.uiSelector" . | fromYaml) (include "kudu.poolSelector" . | fromYaml)) | nindent 4 }}
  annotations: {{- include "kudu.layers" (list $server.podAnnotations $annotations) | nindent 4 }}
spec:
  serviceAccountName: {{ include "kudu.serviceAccountName" .root | quote }}
  automountServiceAccountToken: false
  enableServiceLinks: false
  securityContext: {{- include "kudu.podSecurityContext" . | nindent 4 }}
  {{- with $values.image.pullSecrets }}
  imagePullSecrets: {{- toYaml . | nindent 4 }}
  {{- end }}
  {{- include "kudu.scheduling" . | nindent 2 }}
  initContainers:
    - name: kudu-hosts
      {{- include "kudu.container" . | nindent 6 }}
      command: [bash, /etc/kudu/hosts.sh, /mnt/hosts]
      env:
        {{- include "kudu.hostEnv" . | nindent 8 }}
        - name: POD_IP
          valueFrom: {fieldRef: {apiVersion: v1, fieldPath: status.podIP}}
      volumeMounts:
        - {name: kudu-config, mountPath: /etc/kudu, readOnly: true}
        - {name: kudu-hosts, mountPath: /mnt}
    {{- with $server.initContainers }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  containers:
    - name: kudu
      {{- include "kudu.container" . | nindent 6 }}
      command: [bash, /etc/kudu/start.sh, {{ .id }}, /dev/termination-log, /tmp]
      {{- if eq .role "tserver" }}
      lifecycle:
        preStop:
          exec: {command: [bash, /etc/kudu/hand-off.sh, "{{ int $server.ports.rpc }}"]}
      {{- end }}
      env: {{- include "kudu.env" . | nindent 8 }}
      ports:
        - {name: rpc, containerPort: {{ int $server.ports.rpc }}}
        - {name: web, containerPort: {{ int $server.ports.web }}}
      {{- /* It never gives up: opening large disks can take hours, and a suspended server stays in this phase. */}}
      startupProbe:
        {{- if include "kudu.webIsSecured" .root }}
        exec: {command: [bash, /etc/kudu/started-secured.sh, {{ .role }}, "{{ int $server.ports.rpc }}", /tmp]}
        {{- else }}
        exec: {command: [bash, /etc/kudu/started.sh, "127.0.0.1:{{ int $server.ports.web }}", /tmp]}
        {{- end }}
        periodSeconds: 1
        timeoutSeconds: 30
        failureThreshold: 2147483647
      {{- /* Under SPNEGO it could only connect, which proves nothing and fills Kudu's log. */}}
      {{- if not $values.security.web.spnego }}
      readinessProbe:
        {{- include "kudu.healthCheck" (dict "root" .root "port" $server.ports.web) | nindent 8 }}
        periodSeconds: 1
        timeoutSeconds: 5
      {{- end }}
      livenessProbe:
        {{- include "kudu.healthCheck" (dict "root" .root "port" $server.ports.web) | nindent 8 }}
        periodSeconds: 20
        timeoutSeconds: 10
        failureThreshold: 15
      volumeMounts:
        - {name: kudu-config, mountPath: /etc/kudu, readOnly: true}
        - {name: kudu-hosts, mountPath: /etc/hosts, subPath: hosts, readOnly: true}
        - {name: kudu-tmp, mountPath: /tmp}
        {{- range include "kudu.claims" . | splitList " " }}
        - {name: {{ . }}, mountPath: /var/lib/kudu/{{ . }}}
        {{- end }}
        {{- with concat $credentials.volumeMounts ($server.extraVolumeMounts | default list) }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    {{- with $server.sidecars }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  volumes:
    - {name: kudu-config, configMap: {name: {{ .root.Release.Name }}-config}}
    - {name: kudu-hosts, emptyDir: {}}
    - {name: kudu-tmp, emptyDir: {}}
    {{- with concat $credentials.volumes ($server.extraVolumes | default list) }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}

{{- define "kudu.podSecurityContext" -}}
{{- $defaults := dict "runAsNonRoot" true "fsGroupChangePolicy" "OnRootMismatch" "seccompProfile" (dict "type" "RuntimeDefault") }}
{{- /* OpenShift gives each namespace its own ids, and refuses others. */}}
{{- $ids := .root.Capabilities.APIVersions.Has "security.openshift.io/v1" | ternary dict (dict "runAsUser" 1000 "runAsGroup" 1000 "fsGroup" 1000) }}
{{- include "kudu.layers" (list $defaults $ids (get .root.Values .role).podSecurityContext) }}
{{- end }}

{{- define "kudu.scheduling" -}}
{{- $server := .settings | default (get .root.Values .role) }}
{{- $peers := dict "labelSelector" (dict "matchLabels" (include "kudu.selector" . | fromYaml)) }}
{{- /* Each group spreads by itself, or a pool that replaces another would only fill its gaps. */}}
{{- $group := dict "labelSelector" (dict "matchLabels" (include "kudu.poolSelector" . | fromYaml)) }}
{{- $constraints := $server.topologySpreadConstraints }}
{{- $affinity := $server.affinity | default dict | deepCopy }}
{{- if not $constraints }}
  {{- $constraints = list }}
  {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
    {{- $constraints = append $constraints (dict "topologyKey" . "maxSkew" 1 "whenUnsatisfiable" "ScheduleAnyway") }}
  {{- end }}
  {{- /* The scheduler ignores both constraints on nodes that have no zone label. */}}
  {{- if not $affinity.podAntiAffinity }}
    {{- $term := dict "weight" 100 "podAffinityTerm" (merge (dict "topologyKey" "kubernetes.io/hostname") $peers) }}
    {{- $_ := set $affinity "podAntiAffinity" (dict "preferredDuringSchedulingIgnoredDuringExecution" (list $term)) }}
  {{- end }}
{{- end -}}
topologySpreadConstraints:
  {{- range $constraints }}
  - {{ include "kudu.layers" (list (hasKey . "labelSelector" | ternary dict $group) .) | indent 4 | trim }}
  {{- end }}
{{- range $key, $value := set (pick $server "nodeSelector" "tolerations" "priorityClassName") "affinity" $affinity }}
{{- if $value }}
{{ dict $key $value | toYaml }}
{{- end }}
{{- end }}
{{- end }}
