{{- range $role := list "master" "tserver" }}
{{- $name := print (include "kudu.name" (dict "root" $ "role" $role)) "-ui" }}
{{- $server := get $.Values $role }}
{{- with $server.ui.route }}
{{- include "kudu.requireAPI" (dict "root" $ "api" "gateway.networking.k8s.io/v1/HTTPRoute" "value" (print $role ".ui.route")) }}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {{- include "kudu.metadata" (dict "root" $ "role" $role "name" $name "annotations" .annotations) | nindent 2 }}
spec:
  {{- /* The API's defaults are spelt out: a CRD's lists are compared whole, and would seem to have drifted. */}}
  parentRefs:
    - {{ merge (dict "group" "gateway.networking.k8s.io" "kind" "Gateway") .gateway | toJson }}
  hostnames: [{{ quote .host }}]
  rules:
    - matches:
        - path: {type: PathPrefix, value: /}
      backendRefs:
        - {group: "", kind: Service, name: {{ $name }}, port: {{ int $server.ports.web }}, weight: 1}
{{- end }}
{{- end }}
