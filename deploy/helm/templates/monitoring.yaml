{{- $name := include "pinsync.name" . -}}
{{- $labels := include "pinsync.labels" . | fromYaml -}}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  clusterIP: None
  # A pod that is not ready has the metrics that say why.
  publishNotReadyAddresses: true
  selector: {{- include "pinsync.selector" . | nindent 4 }}
  ports:
    - name: http
      port: 9464
      targetPort: http
{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}
  labels: {{- merge (dict) .Values.serviceMonitor.labels $labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- toYaml $labels | nindent 6 }}
  endpoints:
    - port: http
      interval: 30s
{{- end }}
{{- if .Values.prometheusRule.enabled }}
{{- $rules := .Files.Get "alerts.yml" | fromYaml }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  labels: {{- merge (dict) .Values.prometheusRule.labels $labels | toYaml | nindent 4 }}
spec:
  groups: {{- required "prometheusRule: the chart's alerts.yml must be a link to deploy/prometheus/alerts.yml" $rules.groups | toYaml | nindent 4 }}
{{- end }}
