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

{{- range list "master" "tserver" }}
{{- $role := dict "root" $ "role" . }}
{{- $ui := (get $.Values .).ui }}
{{- if or $ui.ingress (ne $ui.type "ClusterIP") }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "kudu.metadata" (dict "root" $ "role" . "name" (print (include "kudu.name" $role) "-ui")) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "kudu.selector" $role | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - {protocol: TCP, port: {{ int (get $.Values .).ports.web }}}
{{- end }}
{{- end }}
{{- end }}
