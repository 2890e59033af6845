{{/*
Goes before an object whose kind is a CRD. Takes "root", "api" (group/version/Kind) and "value", which asked for it.
The operator leaves such an object out and reports it, so that the rest of the release goes on.
*/}}
{{- define "kudu.requireAPI" -}}
{{- if not (or (.root.Values.operator).managed (.root.Capabilities.APIVersions.Has .api)) }}
  {{- fail (printf "%s needs %s, which this Kubernetes cluster does not serve. Install its CRD, or remove the value. With helm template, pass --api-versions %s" .value .api .api) }}
{{- end }}
{{- end }}

{{/* Kudu speaks only IPv4, whichever family a dual-stack cluster prefers. */}}
{{- define "kudu.ipFamily" -}}
ipFamilyPolicy: SingleStack
ipFamilies: [IPv4]
{{- end }}

{{/* A mesh's proxy must start before a Job's container and end with it, as a native sidecar does. */}}
{{- define "kudu.meshAnnotations" -}}
sidecar.istio.io/nativeSidecar: "true"
config.alpha.linkerd.io/proxy-enable-native-sidecar: "true"
{{- end }}

{{/* Not empty if a role's web UI can be reached from outside Kubernetes. */}}
{{- define "kudu.uiIsPublished" -}}
{{- with (get .root.Values .role).ui }}
{{- if or .ingress .route (ne .type "ClusterIP") }}true{{ end }}
{{- end }}
{{- end }}
