{{/* The name of the release's objects. It leaves room for "-migrate". */}}
{{- define "pinsync.name" -}}
{{- $name := .Release.Name | replace "." "-" -}}
{{- ternary $name (print $name "-pinsync") (contains "pinsync" $name) | trunc 55 | trimSuffix "-" -}}
{{- end }}

{{- define "pinsync.labels" -}}
app.kubernetes.io/name: pinsync
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* The labels of the Deployment's pods, which the Job's pod does not match. */}}
{{- define "pinsync.selector" -}}
{{ include "pinsync.labels" . }}
app.kubernetes.io/component: run
{{- end }}

{{- define "pinsync.image" -}}
{{ required "image.repository is required" .Values.image.repository }}:{{ required "image.tag is required" .Values.image.tag }}
{{- end }}

{{/* The Deployment as it is before this upgrade, in JSON. It is empty where Helm has no cluster to ask. */}}
{{- define "pinsync.deployed" -}}
{{ lookup "apps/v1" "Deployment" .Release.Namespace (include "pinsync.name" .) | toJson }}
{{- end }}

{{/* A quantity such as 1.5Gi, in whole MiB. */}}
{{- define "pinsync.mebibytes" -}}
{{- $unit := regexFind "[MG]i?$" . -}}
{{- $bytes := get (dict "M" 1e6 "G" 1e9 "Mi" 1048576 "Gi" 1073741824) $unit -}}
{{- divf (mulf (trimSuffix $unit .) $bytes) 1048576 | int -}}
{{- end }}
