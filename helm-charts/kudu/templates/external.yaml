{{- $external := .Values.external }}
{{- range include "kudu.externalServers" . | fromJsonArray }}
{{- $role := dict "root" $ "role" .role }}
{{- $dns := dict }}
{{- if and $external.domain (eq $external.type "LoadBalancer") }}
  {{- $dns = dict "external-dns.alpha.kubernetes.io/hostname" (.own.host | default (print .name "." $external.domain)) }}
{{- end }}
{{- /* The operator reads these back. */}}
{{- $record := dict "kuduoperator.io/advertised" .address }}
{{- if and (eq .role "master") (hasPrefix ":" .address) }}
  {{- $_ := set $record "kuduoperator.io/last-node" (splitList ":" .dial | first) }}
{{- end }}
{{- $annotations := include "kudu.layers" (list $dns $external.annotations .own.annotations $record) | fromYaml }}
---
apiVersion: v1
kind: Service
metadata: {{- include "kudu.metadata" (dict "root" $ "role" .role "name" (print .name "-ext") "annotations" $annotations) | nindent 2 }}
spec:
  type: {{ $external.type }}
  {{- include "kudu.ipFamily" . | nindent 2 }}
  publishNotReadyAddresses: true
  {{- with .own.loadBalancerIP }}
  loadBalancerIP: {{ quote . }}
  {{- end }}
  {{- with $external.loadBalancerClass }}
  loadBalancerClass: {{ toJson . }}
  {{- end }}
  {{- with $external.sourceRanges }}
  loadBalancerSourceRanges: {{ toJson . }}
  {{- end }}
  {{- /* Local keeps the client's address, by which the NetworkPolicy also guards the node port and the pod's own. */}}
  externalTrafficPolicy: {{ empty $external.sourceRanges | ternary "Cluster" "Local" }}
  selector:
    {{- include "kudu.selector" $role | nindent 4 }}
    statefulset.kubernetes.io/pod-name: {{ .name }}
  ports:
    - name: rpc
      port: {{ int (get $.Values .role).ports.rpc }}
      targetPort: {{ include "kudu.externalPort" $role }}
      appProtocol: tcp
      {{- with .nodePort }}
      nodePort: {{ int . }}
      {{- end }}
{{- end }}
