{{- $name := print (include "pinsync.name" .) "-migrate" -}}
{{- $deployed := include "pinsync.deployed" . | fromJson -}}
{{- $args := list "migrate" -}}
{{- range $flag := list "adopt" "reconfigure" }}
  {{- $reason := get $.Values.migrate $flag }}
  {{- if and $reason (ne $reason (dig "metadata" "annotations" (print "pinsync/" $flag) "" $deployed)) }}
    {{- $args = append $args (print "--" $flag) }}
  {{- end }}
{{- end -}}
{{- $secrets := merge (deepCopy .Values.migrate.secrets) .Values.secrets -}}
# A hook runs before the release's ConfigMap is made or changed, so the Job has its own.
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  labels: {{- include "pinsync.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
data:
  pinsync.yaml: {{ toJson .Values.config }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}
  labels: {{- include "pinsync.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  backoffLimit: 0
  # Its log can be read for a day.
  ttlSecondsAfterFinished: 86400
  template:
    metadata:
      labels: {{- merge (dict "app.kubernetes.io/component" "migrate") (include "pinsync.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      restartPolicy: Never
      {{- include "pinsync.pod" (dict "root" . "args" $args "secrets" $secrets "configMap" $name) | nindent 6 }}
