{{- range list "master" "tserver" }}
{{- $role := dict "root" $ "role" . }}
{{- $name := include "kudu.name" $role }}
{{- $server := get $.Values . }}
---
apiVersion: v1
kind: Service
metadata: {{- include "kudu.metadata" (dict "root" $ "role" . "name" (print $name "-ui") "annotations" $server.ui.annotations) | nindent 2 }}
spec:
  {{- include "kudu.ipFamily" . | nindent 2 }}
  type: {{ $server.ui.type }}
  selector: {{- include "kudu.uiSelector" $role | nindent 4 }}
  ports:
    - name: web
      port: {{ int $server.ports.web }}
      targetPort: web
      appProtocol: {{ include "kudu.webScheme" $ }}
      {{- with $server.ui.nodePort }}
      nodePort: {{ int . }}
      {{- end }}
{{- end }}

{{- range include "kudu.groups" . | fromJsonArray }}
{{- $group := set . "root" $ }}
---
apiVersion: v1
kind: Service
metadata: {{- include "kudu.metadata" (dict "root" $ "role" .role "name" (include "kudu.name" $group)) | nindent 2 }}
spec:
  {{- include "kudu.ipFamily" . | nindent 2 }}
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "kudu.poolSelector" $group | nindent 4 }}
  ports: {{- include "kudu.ports" $group | nindent 4 }}
{{- end }}

{{- /*
Kudu's C++ client looks a server up only once, and gives up on a master name that does not
resolve. So each server has a Service, whose name and IP outlast its pod.
*/}}
{{- range include "kudu.servers" . | fromJsonArray }}
{{- $role := dict "root" $ "role" .role }}
{{- $pod := .name }}
---
apiVersion: v1
kind: Service
metadata: {{- include "kudu.metadata" (dict "root" $ "role" $role.role "name" $pod) | nindent 2 }}
spec:
  {{- include "kudu.ipFamily" . | nindent 2 }}
  publishNotReadyAddresses: true
  selector:
    {{- include "kudu.selector" $role | nindent 4 }}
    statefulset.kubernetes.io/pod-name: {{ $pod }}
  ports: {{- include "kudu.ports" $role | nindent 4 }}
{{- end }}
