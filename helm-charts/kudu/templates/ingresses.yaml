{{- range $role := list "master" "tserver" }}
{{- $name := print (include "kudu.name" (dict "root" $ "role" $role)) "-ui" }}
{{- with $ingress := (get $.Values $role).ui.ingress }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {{- include "kudu.metadata" (dict "root" $ "role" $role "name" $name "annotations" .annotations) | nindent 2 }}
spec:
  {{- with .className }}
  ingressClassName: {{ toJson . }}
  {{- end }}
  {{- with .tlsSecretName }}
  tls:
    - hosts: [{{ quote $ingress.host }}]
      secretName: {{ toJson . }}
  {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: {{ $name }}, port: {name: web}}
{{- end }}
{{- end }}
