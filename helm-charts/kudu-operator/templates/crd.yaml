{{- /* Helm never upgrades what is in crds/. Annotations keep these objects when the release goes. */ -}}
{{- if .Values.crd.install }}
{{ .Files.Get "generated/crd.yaml" }}
{{- end }}
