{{- $values := .Values }}
{{- range include "kudu-operator.load" (list . "manager.yaml") | fromJsonArray }}
  {{- if eq .kind "Deployment" }}
    {{- $pod := .spec.template }}
    {{- $container := first $pod.spec.containers }}
    {{- $image := printf "%s:%s" $values.image.repository ($values.image.tag | default $.Chart.AppVersion) }}
    {{- with $values.image.digest }}
      {{- $image = printf "%s@%s" $values.image.repository . }}
    {{- end }}
    {{- $env := concat $container.env ($values.extraEnv | default list) }}
    {{- with $values.watchNamespaces }}
      {{- $env = prepend $env (dict "name" "WATCH_NAMESPACE" "value" (join "," .)) }}
    {{- end }}
    {{- $_ := set .spec "replicas" $values.replicas }}
    {{- include "kudu-operator.override" (list $container (dict
      "image" $image
      "imagePullPolicy" $values.image.pullPolicy
      "args" (concat $container.args ($values.extraArgs | default list))
      "env" $env
      "resources" $values.resources
      "volumeMounts" $values.extraVolumeMounts)) }}
    {{- include "kudu-operator.override" (list $pod.spec (dict
      "imagePullSecrets" $values.image.pullSecrets
      "volumes" $values.extraVolumes
      "nodeSelector" $values.nodeSelector
      "tolerations" $values.tolerations
      "affinity" $values.affinity
      "priorityClassName" $values.priorityClassName)) }}
    {{- range $key, $_ := $values.podLabels }}
      {{- if hasKey $pod.metadata.labels $key }}
        {{- fail (printf "podLabels cannot set %s: each cluster's NetworkPolicy admits the operator by it" $key) }}
      {{- end }}
    {{- end }}
    {{- include "kudu-operator.override" (list $pod.metadata (dict
      "labels" (merge $pod.metadata.labels ($values.podLabels | default dict))
      "annotations" $values.podAnnotations)) }}
  {{- end }}
---
{{ toYaml . }}
{{- end }}
