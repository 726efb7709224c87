{{- include "pinsync.check" . -}}
{{- $name := include "pinsync.name" . -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  labels: {{- include "pinsync.labels" . | nindent 4 }}
data:
  pinsync.yaml: {{ toJson .Values.config }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- include "pinsync.labels" . | nindent 4 }}
  # The reasons that the migration Job has acted on.
  annotations:
    pinsync/reconfigure: {{ quote .Values.migrate.reconfigure }}
    pinsync/adopt: {{ quote .Values.migrate.adopt }}
spec:
  replicas: {{ int .Values.replicas }}
  selector:
    matchLabels: {{- include "pinsync.selector" . | nindent 6 }}
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels: {{- merge (include "pinsync.selector" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations: {{- merge (dict "checksum/config" (sha256sum .Values.config)) .Values.podAnnotations | toYaml | nindent 8 }}
    spec:
      # Time to store what was read, even if a statement takes its whole 30 s.
      terminationGracePeriodSeconds: 60
      {{- include "pinsync.pod" (dict "root" . "args" (prepend .Values.streams "run") "secrets" .Values.secrets "configMap" $name) | nindent 6 }}
          ports:
            - name: http
              containerPort: 9464
          # A backlog or a stuck partition is for the alerts, and holds up no rollout.
          readinessProbe:
            httpGet:
              path: /readyz?exclude=backlog
              port: http
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
            failureThreshold: 6
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  labels: {{- include "pinsync.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  # Pods that wait for an operator must not block a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "pinsync.selector" . | nindent 6 }}
