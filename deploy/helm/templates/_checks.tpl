{{/* What values.schema.json cannot check, or could only by quoting a secret in its error. */}}
{{- define "pinsync.check" -}}
  {{- include "pinsync.checkSecrets" .Values }}
  {{- include "pinsync.checkStreams" .Values }}
  {{- include "pinsync.checkMemory" .Values.resources }}
  {{- include "pinsync.checkImage" . }}
  {{- $_ := required "settings.PINSYNC_KAFKA_BROKERS is required" .Values.settings.PINSYNC_KAFKA_BROKERS }}
  {{- range $name, $_ := .Values.podLabels }}
    {{- if hasKey (include "pinsync.selector" $ | fromYaml) $name }}
      {{- fail (printf "podLabels.%s is set by the chart" $name) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- define "pinsync.checkSecrets" -}}
  {{- $password := `://[^\s/@]*:\S*@|(?i)password\s*[=:]` }}
  {{- range $name, $value := .settings }}
    {{- if or (regexMatch "_(DSN|PASSWORD|FILE|HEADERS)$" $name) (regexMatch $password (toString $value)) }}
      {{- fail (printf "settings.%s may hold a secret: put it in a Secret, and refer to that under secrets, as {name: SECRET, key: KEY}" $name) }}
    {{- end }}
    {{- if hasKey $.secrets $name }}
      {{- fail (printf "settings.%s is under secrets too" $name) }}
    {{- end }}
  {{- end }}
  {{- if regexMatch $password .config }}
    {{- fail "config holds a password, perhaps in a comment: remove it, since connections belong under secrets" }}
  {{- end }}
  {{- range $section, $sources := dict "secrets" .secrets "migrate.secrets" .migrate.secrets "files" .files }}
    {{- range $name, $source := $sources }}
      {{- if not (and (regexMatch "^[a-z0-9.-]+$" $source.name) (regexMatch `^[\w.-]+$` $source.key)) }}
        {{- fail (printf "%s.%s must give the name of a Secret and of a key in it" $section $name) }}
      {{- end }}
      {{- if hasKey $sources (print $name "_FILE") }}
        {{- fail (printf "%s.%s and its _FILE are both set" $section $name) }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- range $name, $_ := .migrate.secrets }}
    {{- if not (hasKey $.secrets $name) }}
      {{- fail (printf "migrate.secrets.%s replaces nothing under secrets" $name) }}
    {{- end }}
  {{- end }}
  {{- if not (keys .secrets | join " " | contains "_DSN") }}
    {{- fail "secrets.PINSYNC_POSTGRES_DSN_FILE or secrets.PINSYNC_CLICKHOUSE_DSN_FILE is required" }}
  {{- end }}
{{- end }}

{{/* Only the config file tells which dimensions there are, and so which settings. */}}
{{- define "pinsync.checkStreams" -}}
  {{- $config := fromYaml .config }}
  {{- if or $config.Error (not (kindIs "map" (default dict $config.dimensions))) }}
    {{- fail "config is not the text of a config file: give it with --set-file config=FILE, and check the file with pinsync topics" }}
  {{- end }}
  {{- $dimensions := append (keys (default dict $config.dimensions)) "developer" | uniq | sortAlpha }}
  {{- $streams := concat (list "handbook" "outbox") $dimensions }}
  {{- range .streams }}
    {{- if not (has . $streams) }}
      {{- fail (printf "streams: %q is not one of %s" . (join ", " $streams)) }}
    {{- end }}
  {{- end }}
  {{- $known := list
    "HANDBOOK_(GROUP|(COUNTRIES|REGIONS|CITIES|CURRENCIES|DLQ)_TOPIC|BATCH_SIZE|CONCURRENCY)"
    "OUTBOX_(TOPIC|BATCH_SIZE)" }}
  {{- range $dimensions }}
    {{- $prefix := upper . | replace "-" "_" | regexQuoteMeta }}
    {{- $known = append $known (print $prefix "_(GROUP|TOPIC|DLQ_TOPIC|BATCH_SIZE|FLUSH_AFTER|CONCURRENCY)") }}
  {{- end }}
  {{- range $name, $_ := .settings }}
    {{- $ofStream := regexMatch "^PINSYNC_.*_(GROUP|TOPIC|BATCH_SIZE|FLUSH_AFTER|CONCURRENCY)$" $name }}
    {{- if and $ofStream (not (regexMatch (printf "^PINSYNC_(%s)$" (join "|" $known)) $name)) }}
      {{- fail (printf "settings.%s is no setting of the streams in config: %s" $name (join ", " $streams)) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- define "pinsync.checkMemory" -}}
  {{- $limit := include "pinsync.mebibytes" .limits.memory | int }}
  {{- if lt $limit 384 }}
    {{- fail "resources.limits.memory must be at least 384Mi: one stream takes 170 MB, and its audit 150 MB" }}
  {{- end }}
  {{- if gt (dig "requests" "memory" "0Mi" . | include "pinsync.mebibytes" | int) $limit }}
    {{- fail "resources.requests.memory is above resources.limits.memory" }}
  {{- end }}
{{- end }}

{{/* Another version's pods must be gone before the Job migrates, and a hook cannot stop them. */}}
{{- define "pinsync.checkImage" -}}
  {{- if hasSuffix ":latest" (include "pinsync.image" .) }}
    {{- fail "image.tag must name one version: with latest, a pod that restarts could run another beside the rest" }}
  {{- end }}
  {{- with include "pinsync.deployed" . | fromJson }}
    {{- $deployed := . }}
    {{- $running := gt (int .spec.replicas) 0 }}
    {{- $selector := include "pinsync.selector" $ | fromYaml }}
    {{- range (lookup "v1" "Pod" $.Release.Namespace "").items }}
      {{- $labels := default dict .metadata.labels }}
      {{- $ours := deepEqual $labels (merge (deepCopy $selector) $labels) }}
      {{- $running = or $running (and $ours (not (has .status.phase (list "Succeeded" "Failed")))) }}
    {{- end }}
    {{- $image := (first $deployed.spec.template.spec.containers).image }}
    {{- if and $running (ne $image (include "pinsync.image" $)) }}
      {{- fail (printf "image: the pods of %s must stop before another image migrates. First upgrade with --reuse-values --set replicas=0 --no-hooks, and wait until they are gone" $image) }}
    {{- end }}
  {{- end }}
{{- end }}
