{{/*
What a pod needs to call Kudu as a superuser: "env", "volumeMounts" and "volumes", which are empty
without Kerberos. Takes "root", and "optional" for a pod that may run before the Secret exists.
Kudu's tools then get and renew their tickets from the keytab. The pod needs a writable /tmp and an fsGroup.
*/}}
{{- define "kudu.credentials" -}}
{{- with .root.Values.security.kerberos -}}
env:
  - {name: KRB5_CONFIG, value: /etc/kudu-kerberos/krb5.conf}
  - {name: KRB5_CLIENT_KTNAME, value: /etc/kudu-kerberos/keytab}
  - {name: KRB5CCNAME, value: /tmp/krb5cc}
  - {name: KUDU_PRINCIPAL, value: "kudu/{{ $.root.Release.Name }}-master-0.{{ include "kudu.domain" $.root }}@{{ .realm }}"}
volumeMounts:
  - {name: kudu-kerberos, mountPath: /etc/kudu-kerberos, readOnly: true}
volumes:
  - name: kudu-kerberos
    projected:
      {{- /* 0440: Kudu refuses a keytab that everyone can read. */}}
      defaultMode: 288
      sources:
        - secret: {name: {{ quote .keytabSecretName }}, optional: {{ not (not $.optional) }}, items: [{key: keytab, path: keytab}]}
        - configMap: {name: {{ quote .configMapName }}, optional: {{ not (not $.optional) }}, items: [{key: krb5.conf, path: krb5.conf}]}
{{- else -}}
{env: [], volumeMounts: [], volumes: []}
{{- end }}
{{- end }}

{{/* The same for a server, with the certificate of its web port. Takes "root". */}}
{{- define "kudu.serverCredentials" -}}
{{- $all := include "kudu.credentials" (dict "root" .root) | fromYaml }}
{{- with .root.Values.security.web.tlsSecretName }}
  {{- $items := list (dict "key" "tls.crt" "path" "tls.crt") (dict "key" "tls.key" "path" "tls.key") }}
  {{- $_ := set $all "volumes" (append $all.volumes (dict "name" "kudu-tls" "secret" (dict "secretName" . "defaultMode" 288 "items" $items))) }}
  {{- $_ = set $all "volumeMounts" (append $all.volumeMounts (dict "name" "kudu-tls" "mountPath" "/etc/kudu-tls" "readOnly" true)) }}
{{- end }}
{{- with include "kudu.webIsSecured" .root }}
  {{- $_ := set $all "env" (append $all.env (dict "name" "KUDU_WEB_SECURED" "value" .)) }}
{{- end }}
{{- toYaml $all }}
{{- end }}

{{/* The flags that security sets. Takes the chart's context. */}}
{{- define "kudu.securityFlags" -}}
{{- $security := .Values.security }}
{{- with $security.kerberos }}
keytab_file: /etc/kudu-kerberos/keytab
principal: kudu/_HOST@{{ .realm }}
rpc_authentication: required
rpc_encryption: required
{{- /* A list replaces the servers' own name, which the operator and the Jobs use. */}}
superuser_acl: {{ prepend (.superusers | default list) "kudu" | uniq | join "," | quote }}
{{- if not (or .users ($.Values.operator).managed) }}
  {{- fail "security.kerberos.users must say who may use tables: list their names, or * for everyone who can authenticate" }}
{{- end }}
user_acl: {{ has "*" (.users | default (list "*")) | ternary "*" (concat (list "kudu") (.superusers | default list) (.users | default list) | uniq | join ",") | quote }}
{{- end }}
{{- if $security.web.tlsSecretName }}
webserver_certificate_file: /etc/kudu-tls/tls.crt
webserver_private_key_file: /etc/kudu-tls/tls.key
{{- end }}
{{- if $security.web.spnego }}
{{- if not $security.kerberos }}
  {{- fail "security.web.spnego needs security.kerberos" }}
{{- end }}
webserver_require_spnego: "true"
{{- end }}
{{- end }}

{{/* http or https. Takes the chart's context. */}}
{{- define "kudu.webScheme" -}}
{{ empty .Values.security.web.tlsSecretName | ternary "http" "https" }}
{{- end }}

{{/* "true" if the scripts cannot read the web port, or else nothing. Takes the chart's context. */}}
{{- define "kudu.webIsSecured" -}}
{{ if or .Values.security.web.tlsSecretName .Values.security.web.spnego }}true{{ end }}
{{- end }}

{{/* How the kubelet asks a server whether it lives, with no help from the KDC. Takes "root" and the web "port". */}}
{{- define "kudu.healthCheck" -}}
{{- $web := .root.Values.security.web }}
{{- if $web.spnego -}}
exec: {command: [bash, /etc/kudu/alive.sh, "127.0.0.1:{{ int .port }}"]}
{{- else -}}
httpGet: {path: /healthz, port: web{{ if $web.tlsSecretName }}, scheme: HTTPS{{ end }}}
{{- end }}
{{- end }}

{{/*
The labels of a role's pods that may be reached as a UI. Servers learn of SPNEGO only as they restart, and until then
would show their pages to anyone.
*/}}
{{- define "kudu.uiSelector" -}}
{{ include "kudu.selector" . }}
{{- if .root.Values.security.web.spnego }}
kuduoperator.io/spnego: "true"
{{- end }}
{{- end }}
