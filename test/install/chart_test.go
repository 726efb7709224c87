//go:build helm

package install

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
)

func variables(spec podSpec) map[string]string {
	values := map[string]string{}
	for _, variable := range spec.Containers[0].Env {
		values[variable.Name] = variable.Value
	}
	return values
}

func TestLeastValuesNeedNoOperatorAndNameNoFile(t *testing.T) {
	m := render(t, "")
	equal(t, "objects", slices.Sorted(maps.Keys(m.objects)), []string{
		"ConfigMap/pinsync", "ConfigMap/pinsync-migrate", "Deployment/pinsync",
		"Job/pinsync-migrate", "PodDisruptionBudget/pinsync", "Service/pinsync",
	})
	equal(t, "variables", variables(m.deployment()), map[string]string{
		"GOMEMLIMIT": "614MiB", "PINSYNC_HTTP_ADDR": ":9464", "PINSYNC_KAFKA_BROKERS": "kafka:9092",
		"PINSYNC_POSTGRES_DSN_FILE": "/etc/pinsync/PINSYNC_POSTGRES_DSN_FILE",
	})
	equal(t, "the Job's variables", variables(m.job()), variables(m.deployment()))
	equal(t, "the Job's command", m.job().Containers[0].Args, []string{"migrate"})
}

func TestValuesReachThePodsAsWritten(t *testing.T) {
	const config = "# Казань {{ .Release }}\r\ndimensions:\r\n  layout_group:\r\n    enums: {Status: {0: \"No\"}}\r\n"
	m := render(t, `
streams: [layout_group, outbox]
resources: {limits: {memory: 1.5Gi}}
settings:
  PINSYNC_KAFKA_MAX_BATCH_BYTES: 33554432
  PINSYNC_LAYOUT_GROUP_GROUP: $(PINSYNC_POSTGRES_DSN)
  PINSYNC_REPAIR: false
  PINSYNC_VERIFY_EVERY: 0
files:
  ca.pem: {name: database, key: ca.crt}
migrate:
  reconfigure: a new dimension
  secrets:
    PINSYNC_POSTGRES_DSN_FILE: {name: owner, key: dsn}
`, "--set-file", "config="+tempFile(t, config))

	equal(t, "variables", variables(m.deployment()), map[string]string{
		"GOMEMLIMIT": "1228MiB", "PINSYNC_HTTP_ADDR": ":9464", "PINSYNC_CONFIG": "/etc/pinsync/pinsync.yaml",
		"PINSYNC_KAFKA_BROKERS": "kafka:9092", "PINSYNC_KAFKA_MAX_BATCH_BYTES": "33554432",
		"PINSYNC_LAYOUT_GROUP_GROUP": "$$(PINSYNC_POSTGRES_DSN)", "PINSYNC_REPAIR": "false", "PINSYNC_VERIFY_EVERY": "0",
		"PINSYNC_POSTGRES_DSN_FILE": "/etc/pinsync/PINSYNC_POSTGRES_DSN_FILE",
	})
	sources := func(spec podSpec) (names []string) {
		for _, source := range spec.Volumes[0].Projected.Sources {
			if source.ConfigMap != nil {
				equal(t, "the config file", m.objects["ConfigMap/"+source.ConfigMap.Name].Data["pinsync.yaml"], config)
				names = append(names, source.ConfigMap.Name)
			} else {
				names = append(names, source.Secret.Name+"/"+source.Secret.Items[0].Key)
			}
		}
		return names
	}
	equal(t, "files", sources(m.deployment()), []string{"pinsync", "pinsync/postgres-dsn", "database/ca.crt"})
	equal(t, "the Job's files", sources(m.job()), []string{"pinsync-migrate", "owner/dsn", "database/ca.crt"})
	equal(t, "command", m.deployment().Containers[0].Args, []string{"run", "layout_group", "outbox"})
	equal(t, "the Job's command", m.job().Containers[0].Args, []string{"migrate", "--reconfigure"})
}

func TestChangedConfigRollsThePods(t *testing.T) {
	annotations := func(values string) map[string]string {
		return render(t, values).objects["Deployment/pinsync"].Spec.Template.Metadata.Annotations
	}
	if maps.Equal(annotations(`config: "handbook: {group: a}"`), annotations(`config: "handbook: {group: b}"`)) {
		t.Error("the pods' template is the same")
	}
}

func TestPrometheusRuleIsTheAlertsFile(t *testing.T) {
	var file struct{ Groups any }
	must(t, yaml.Unmarshal(read(t, "../../deploy/prometheus/alerts.yml"), &file))
	m := render(t, "{prometheusRule: {enabled: true}, serviceMonitor: {enabled: true}}")
	equal(t, "groups", m.objects["PrometheusRule/pinsync"].Spec.Groups, file.Groups)
	equal(t, "kind", m.objects["ServiceMonitor/pinsync"].Kind, "ServiceMonitor")
}

// A new setting fails this test until values.schema.json has it.
func TestChartTakesEverySetting(t *testing.T) {
	help, err := build(t).Run(t.Context(), nil, "--help")
	must(t, err)

	// The help gives the other settings as --name=DEFAULT.
	settings := map[string]string{
		"PINSYNC_KAFKA_BROKERS": "kafka:9092", "PINSYNC_KAFKA_TLS": "true", "PINSYNC_KAFKA_SASL_MECHANISM": "PLAIN",
		"PINSYNC_REPAIR": "true", "PINSYNC_CLICKHOUSE_QUORUM": "2",
	}
	secrets := map[string]map[string]string{}
	for _, match := range regexp.MustCompile(`(?m)^ +--([\w-]+)(?:=(\S+))?`).FindAllStringSubmatch(help.Stdout, -1) {
		name := "PINSYNC_" + strings.ToUpper(strings.ReplaceAll(match[1], "-", "_"))
		switch {
		case !strings.Contains(help.Stdout, "$"+name+")"), settings[name] != "":
		case name == "PINSYNC_CONFIG", name == "PINSYNC_HTTP_ADDR": // the chart's own
		case strings.Contains(help.Stdout, "$"+name+"_FILE)"): // its file stands for it
		case strings.HasSuffix(name, "_FILE"):
			secrets[name] = map[string]string{"name": "pinsync", "key": match[1]}
		default:
			settings[name] = strings.Trim(match[2], `"`)
		}
	}
	values, err := yaml.Marshal(map[string]any{"settings": settings, "secrets": secrets})
	must(t, err)
	got := variables(render(t, string(values)).deployment())
	equal(t, "variables", len(got), len(settings)+len(secrets)+2)
	equal(t, "a default", got["PINSYNC_DEVELOPER_FLUSH_AFTER"], "5s")
}

func TestWrongValuesAreRefusedByName(t *testing.T) {
	const dsn = "postgres://pinsync:" + password + "@db/pin"
	for values, name := range map[string]string{
		"replicaCount: 3":                                       "replicaCount",
		"replicas: two":                                         "replicas",
		"image: {tag: 1.10}":                                    "tag",
		"image: {tag: latest}":                                  "image.tag",
		"image: {repository: ''}":                               "image.repository",
		"image: {repository: 'pinsync:v1'}":                     "repository",
		"streams: [developers]":                                 "developers",
		"config: {handbook: {group: a}}":                        "config",
		"config: pinsync.yaml":                                  "--set-file config=",
		"migrate: {reconfigure: true}":                          "reconfigure",
		"serviceMonitor: {enable: true}":                        "enable",
		"podLabels: {app.kubernetes.io/component: x}":           "podLabels.app.kubernetes.io/component",
		"resources: {limits: {memory: 512m}}":                   "memory",
		"resources: {limits: {memory: 128Mi}}":                  "resources.limits.memory",
		"resources: {requests: {memory: 1Gi}}":                  "resources.requests.memory",
		"settings: {PINSYNC_KAFKA_BROKER: 'k:9092'}":            "PINSYNC_KAFKA_BROKER'",
		"settings: {PINSYNC_KAFKA_BROKERS: kafka}":              "PINSYNC_KAFKA_BROKERS",
		"settings: {PINSYNC_DEVELOPERS_GROUP: a}":               "PINSYNC_DEVELOPERS_GROUP",
		"settings: {PINSYNC_HANDBOOK_CITY_TOPIC: a}":            "PINSYNC_HANDBOOK_CITY_TOPIC",
		"settings: {PINSYNC_VERIFY_EVERY: 1d}":                  "PINSYNC_VERIFY_EVERY",
		"settings: {PINSYNC_HTTP_ADDR: ':80'}":                  "PINSYNC_HTTP_ADDR",
		"secrets: {PINSYNC_POSTGRES_URL: {name: a, key: b}}":    "PINSYNC_POSTGRES_URL",
		"secrets: {PINSYNC_POSTGRES_DSN: {name: a, key: b}}":    "secrets.PINSYNC_POSTGRES_DSN and",
		"migrate: {secrets: {OTEL_HEADERS: {name: a, key: b}}}": "migrate.secrets.OTEL_HEADERS",

		// A secret in place of a reference. The refusal must not quote it.
		"settings: {PINSYNC_POSTGRES_DSN: '" + dsn + "'}":                                 "settings.PINSYNC_POSTGRES_DSN",
		"settings: {PINSYNC_KAFKA_SASL_PASSWORD: " + password + "}":                       "settings.PINSYNC_KAFKA_SASL_PASSWORD",
		"settings: {OTEL_EXPORTER_OTLP_HEADERS: token=" + password + "}":                  "settings.OTEL_EXPORTER_OTLP_HEADERS",
		"settings: {OTEL_EXPORTER_OTLP_ENDPOINT: 'https://u:" + password + "@collector'}": "settings.OTEL_EXPORTER_OTLP_ENDPOINT",
		"secrets: {PINSYNC_CLICKHOUSE_DSN: '" + dsn + "'}":                                "PINSYNC_CLICKHOUSE_DSN",
		"secrets: {PINSYNC_CLICKHOUSE_DSN: {value: '" + dsn + "'}}":                       "PINSYNC_CLICKHOUSE_DSN",
		"secrets: {PINSYNC_CLICKHOUSE_DSN: {name: a, key: '" + dsn + "'}}":                "secrets.PINSYNC_CLICKHOUSE_DSN",
		"config: '# " + dsn + "'":                                                         "config holds a password",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := template(t, values)
			if err == nil {
				t.Fatalf("the chart takes %s", values)
			}
			contains(t, err.Error(), name)
			noPassword(t, "the refusal", err.Error())
		})
	}
}
