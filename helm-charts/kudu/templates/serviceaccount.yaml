{{- if not .Values.serviceAccount.name }}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "kudu.metadata" (dict "root" . "name" (include "kudu.serviceAccountName" .) "annotations" .Values.serviceAccount.annotations) | nindent 2 }}
automountServiceAccountToken: false
{{- end }}
