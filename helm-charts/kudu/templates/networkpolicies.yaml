{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "kudu.metadata" (dict "root" . "name" (print .Release.Name "-kudu")) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "kudu.selector" (dict "root" .) | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {}
        {{- with (.Values.operator).namespace }}
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: {{ quote . }}}
          podSelector:
            matchLabels: {app.kubernetes.io/name: kudu-operator}
        {{- end }}
        {{- with .Values.networkPolicy.from }}
        {{- toYaml . | nindent 8 }}
        {{- end }}

{{- /* What is opened on one port only. The numbers differ by role. */}}
{{- range list "master" "tserver" }}
{{- $role := dict "root" $ "role" . }}
{{- $ports := (get $.Values .).ports }}
{{- $rules := list }}
{{- range $port, $namespaces := dict "rpc" $.Values.networkPolicy.clientNamespaces "web" $.Values.networkPolicy.metricsNamespaces }}
  {{- with $namespaces }}
    {{- $named := dict "key" "kubernetes.io/metadata.name" "operator" "In" "values" . }}
    {{- $rules = append $rules (dict "port" (get $ports $port) "from" (list (dict "namespaceSelector" (dict "matchExpressions" (list $named))))) }}
  {{- end }}
{{- end }}
{{- if include "kudu.uiIsPublished" $role }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "kudu.metadata" (dict "root" $ "role" . "name" (print (include "kudu.name" $role) "-ui")) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "kudu.uiSelector" $role | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - {protocol: TCP, port: {{ int $ports.web }}}
{{- end }}
{{- if ne $.Values.external.type "None" }}
  {{- $from := list }}
  {{- range $.Values.external.sourceRanges }}
    {{- $from = append $from (dict "ipBlock" (dict "cidr" .)) }}
  {{- end }}
  {{- $rules = append $rules (dict "port" (include "kudu.externalPort" $role) "from" $from) }}
{{- end }}
{{- if $rules }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "kudu.metadata" (dict "root" $ "role" . "name" (include "kudu.name" $role)) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "kudu.selector" $role | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    {{- range $rules }}
    - ports:
        - {protocol: TCP, port: {{ int .port }}}
      {{- with .from }}
      from: {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- end }}
{{- end }}
{{- end }}
{{- end }}
