{{/* The names of a group's claims, separated by spaces. */}}
{{- define "kudu.claims" -}}
{{- $storage := (.settings | default (get .root.Values .role)).storage }}
{{- range $disk := until (int ($storage.dataDisks | default 1)) }}{{ if $disk }} {{ end }}data-{{ $disk }}{{ end }}
{{- if $storage.wal }} wal{{ end }}
{{- end }}

{{/* Kudu wants empty directories and a volume's root holds lost+found, so each is one level down. */}}
{{- define "kudu.directoryFlags" -}}
{{- $claims := include "kudu.claims" . | splitList " " }}
{{- $dataDirs := list }}
{{- range without $claims "wal" }}
  {{- $dataDirs = append $dataDirs (printf "/var/lib/kudu/%s/data" .) }}
{{- end -}}
fs_data_dirs: {{ join "," $dataDirs }}
fs_wal_dir: /var/lib/kudu/{{ has "wal" $claims | ternary "wal" "data-0" }}/wal
{{- end }}

{{/*
What the API server would default is spelt out, or every drift check would see a difference.
Labels and annotations are fixed, since a claim template can never be edited.
*/}}
{{- define "kudu.claimTemplates" -}}
{{- $storage := (.settings | default (get .root.Values .role)).storage }}
{{- range include "kudu.claims" . | splitList " " }}
{{- $disk := include "kudu.layers" (list $storage (eq . "wal" | ternary $storage.wal dict)) | fromYaml }}
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    name: {{ . }}
    annotations:
      argocd.argoproj.io/compare-options: IgnoreExtraneous
      argocd.argoproj.io/sync-options: Prune=false,Delete=false
      kustomize.toolkit.fluxcd.io/prune: disabled
  spec:
    accessModes: {{ toJson $disk.accessModes }}
    {{- if hasKey $disk "storageClassName" }}
    storageClassName: {{ toJson $disk.storageClassName }}
    {{- end }}
    resources:
      requests:
        storage: {{ toJson $disk.size | trimAll "\"" | quote }}
    volumeMode: Filesystem
  status:
    phase: Pending
{{- end }}
{{- end }}
