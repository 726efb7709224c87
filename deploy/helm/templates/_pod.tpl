{{/*
The pod spec of the Deployment and of the Job. It takes the chart's context as "root",
and "args", "secrets" and "configMap". It ends inside the container, for the caller to add to.
*/}}
{{- define "pinsync.pod" -}}
{{- $values := .root.Values -}}
{{- $files := deepCopy $values.files -}}
{{- range $name, $source := .secrets }}
  {{- if hasSuffix "_FILE" $name }}{{ $_ := set $files $name $source }}{{ end }}
{{- end -}}
automountServiceAccountToken: false
{{- /* A Service named pinsync-kafka would otherwise set PINSYNC_KAFKA_PORT and more. */}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
{{- with $values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- with $values.nodeSelector }}
nodeSelector: {{- toYaml . | nindent 2 }}
{{- end }}
{{- with $values.tolerations }}
tolerations: {{- toYaml . | nindent 2 }}
{{- end }}
volumes:
  - name: files
    projected:
      sources:
        - configMap:
            name: {{ .configMap }}
        {{- range $path, $source := $files }}
        - secret:
            name: {{ quote $source.name }}
            items:
              - key: {{ quote $source.key }}
                path: {{ $path }}
        {{- end }}
containers:
  - name: pinsync
    image: {{ include "pinsync.image" .root | quote }}
    args: {{ toJson .args }}
    terminationMessagePolicy: FallbackToLogsOnError
    securityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities:
        drop: [ALL]
    resources: {{- toYaml $values.resources | nindent 6 }}
    volumeMounts:
      - name: files
        mountPath: /etc/pinsync
        readOnly: true
    env:
      - name: GOMEMLIMIT
        value: {{ div (mul (include "pinsync.mebibytes" $values.resources.limits.memory) 80) 100 }}MiB
      - name: PINSYNC_HTTP_ADDR
        value: ":9464"
      {{- /* An empty file would let --reconfigure erase a definition whose file was only forgotten. */}}
      {{- if trim $values.config }}
      - name: PINSYNC_CONFIG
        value: /etc/pinsync/pinsync.yaml
      {{- end }}
      {{- /* JSON spells a large number out, and $$ keeps Kubernetes from expanding $(NAME). */}}
      {{- range $name, $value := $values.settings }}
      - name: {{ $name }}
        value: {{ ternary $value (toJson $value) (kindIs "string" $value) | replace "$" "$$" | quote }}
      {{- end }}
      {{- range $name, $source := .secrets }}
      - name: {{ $name }}
        {{- if hasKey $files $name }}
        value: /etc/pinsync/{{ $name }}
        {{- else }}
        valueFrom:
          secretKeyRef: {{ toJson $source }}
        {{- end }}
      {{- end }}
{{- end }}
