{{/* Takes (list $ FILE). Gives the objects of generated/FILE as a JSON list, moved into the release's namespace. */}}
{{- define "kudu-operator.load" -}}
{{- $root := first . -}}
{{- $objects := list -}}
{{- range $root.Files.Get (print "generated/" (last .)) | splitList "\n---\n" -}}
  {{- $object := fromYaml . -}}
  {{- if not (hasPrefix "Cluster" $object.kind) -}}
    {{- $_ := set $object.metadata "namespace" $root.Release.Namespace -}}
  {{- end -}}
  {{- range $object.subjects -}}
    {{- $_ := set . "namespace" $root.Release.Namespace -}}
  {{- end -}}
  {{- $objects = append $objects $object -}}
{{- end -}}
{{- toJson $objects -}}
{{- end -}}

{{/* Takes (list TARGET FIELDS). Sets each field that is not empty. */}}
{{- define "kudu-operator.override" -}}
{{- $target := first . -}}
{{- range $key, $value := last . -}}
  {{- if $value -}}
    {{- $_ := set $target $key $value -}}
  {{- end -}}
{{- end -}}
{{- end -}}
