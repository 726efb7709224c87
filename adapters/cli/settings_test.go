package cli_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/cli"
	"github.com/pin-chessboard/pinsync/adapters/cli/clickhousecli"
	"github.com/pin-chessboard/pinsync/adapters/cli/kafkacli"
	"github.com/pin-chessboard/pinsync/adapters/cli/otlpcli"
	"github.com/pin-chessboard/pinsync/adapters/cli/postgrescli"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/kafka"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/app"
)

// Nothing here gets as far as connecting.
const (
	brokers = "PINSYNC_KAFKA_BROKERS=127.0.0.1:1"
	dsn     = "PINSYNC_POSTGRES_DSN=postgres://user:hunter2@127.0.0.1:1/pin"
)

// pinsync has every built-in part, as cmd/pinsync does.
func pinsync() cli.Program {
	return cli.Program{Name: "pinsync", Parts: []cli.Part{
		kafkacli.Broker(), postgrescli.Replica(postgrescli.Config{EncodeProject: jsoncodec.EncodeProject}),
		clickhousecli.Developers(clickhousecli.DevelopersConfig{}), otlpcli.Tracing(),
	}}
}

// execute runs a command with only the given NAME=value settings.
func execute(t *testing.T, program cli.Program, settings, args []string) (code int, stdout, stderr string) {
	t.Helper()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "PINSYNC_") || strings.HasPrefix(name, "OTEL_") {
			t.Setenv(name, "") // to have it restored
			os.Unsetenv(name)
		}
	}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
	var out, err strings.Builder
	program.Stdin, program.Stdout, program.Stderr = strings.NewReader(""), &out, &err
	code = program.Run(t.Context(), args...)
	return code, out.String(), err.String()
}

func TestMissingOrMalformedSettingGetsOneLineAndExit2(t *testing.T) {
	for _, c := range []struct {
		command  string
		settings []string
		want     string
	}{
		{"run", nil, "set PINSYNC_POSTGRES_DSN, PINSYNC_CLICKHOUSE_DSN or both"},
		{"run", []string{dsn}, "PINSYNC_KAFKA_BROKERS (--kafka-brokers): is not set"},
		{"run developer", []string{dsn, brokers}, "PINSYNC_CLICKHOUSE_DSN (--clickhouse-dsn): is not set"},
		{"run languages", []string{dsn, brokers}, `"languages"`},
		{"run", []string{dsn, "PINSYNC_KAFKA_BROKERS=kafka"}, `"kafka" is not host:port`},
		{"run", []string{dsn, brokers, "PINSYNC_HTTP_ADDR=9464"}, "PINSYNC_HTTP_ADDR"},
		{"run", []string{dsn, brokers, "PINSYNC_DEVELOPER_FLUSH_AFTER=5"}, "PINSYNC_DEVELOPER_FLUSH_AFTER"},
		{"run", []string{dsn, brokers, "PINSYNC_HANDBOOK_BATCH_SIZE=0"}, "must be above 0"},
		{"run", []string{dsn, brokers, "PINSYNC_LOG_LEVEL=loud"}, "debug, info, warn, error"},
		{"run", []string{dsn, brokers, "PINSYNC_OUTBOX_TOPIC=two words"}, "not a topic name"},
		{"run", []string{dsn, brokers, "PINSYNC_HANDBOOK_DLQ_TOPIC=pin.handbook.cities.v1"}, "--handbook-cities-topic already"},
		{"run", []string{dsn, brokers, "PINSYNC_OUTBOX_TOPIC=pin.chessboard.developer-upserted.v1"}, "--developer-topic already"},
		{"run", []string{dsn, brokers, "PINSYNC_KAFKA_SASL_PASSWORD=hunter2"}, "PINSYNC_KAFKA_SASL_USER"},
		{"run", []string{dsn, brokers, "PINSYNC_KAFKA_TLS_KEY_FILE=key.pem"}, "goes together"},
		{"run", []string{dsn, brokers, "PINSYNC_KAFKA_MAX_BATCH_BYTES=0"}, "PINSYNC_KAFKA_MAX_BATCH_BYTES"},
		{"skip handbook cities:7", []string{dsn, brokers}, "is not TOPIC:PARTITION:OFFSET"},
		{"migrate", []string{"PINSYNC_POSTGRES_DSN=postgres://user:hunter2@127.0.0.1:port/pin"}, "PINSYNC_POSTGRES_DSN"},
		{"migrate", []string{"PINSYNC_CLICKHOUSE_DSN=http://user:hunter2@127.0.0.1:1/pin"}, "PINSYNC_CLICKHOUSE_DSN"},
		{"migrate", []string{"PINSYNC_POSTGRES_DSN_FILE=absent"}, "PINSYNC_POSTGRES_DSN_FILE"},
		{"migrate", []string{dsn, "PINSYNC_POSTGRES_DSN_FILE=absent"}, "not both"},
		{"migrate postgres://user:hunter2@127.0.0.1:1/pin", nil, "unexpected argument"},
		{"run", []string{dsn, brokers, "PINSYNC_VERIFY_EVERY=-1h"}, "PINSYNC_VERIFY_EVERY (--verify-every): must be 0 or above"},
		{"run", []string{dsn, brokers, "PINSYNC_REPAIR=maybe"}, "PINSYNC_REPAIR"},
		{"dlq discard handbook", []string{dsn, brokers}, "or give --all"},
		{"rebuild", []string{dsn, brokers}, "<stream>"},
	} {
		t.Run(c.want, func(t *testing.T) {
			code, stdout, stderr := execute(t, pinsync(), c.settings, strings.Fields(c.command))
			if code != 2 || stdout != "" || strings.Count(stderr, "\n") != 1 || !strings.Contains(stderr, c.want) || strings.Contains(stderr, "hunter2") {
				t.Errorf("exit %d, standard output %q, standard error %q", code, stdout, stderr)
			}
		})
	}
}

func TestVariableThatIsSetButEmptyMeansItsDefault(t *testing.T) {
	settings := []string{dsn, "PINSYNC_POSTGRES_SCHEMA=", "PINSYNC_RETRY_MIN=", "PINSYNC_KAFKA_TLS=", "PINSYNC_OUTBOX_TOPIC=", "PINSYNC_LOG_LEVEL="}
	code, stdout, stderr := execute(t, pinsync(), settings, []string{"migrate", "--print"})
	if code != 0 || !strings.Contains(stdout, `"chessboard".handbook_cities`) {
		t.Errorf("exit %d: %s%s", code, stderr, stdout)
	}
}

func TestHelpShowsTheLibrarysDefaults(t *testing.T) {
	writeConfig(t, "dimensions: {developer: {group: 'from ${file}'}}")
	_, help, _ := execute(t, pinsync(), nil, []string{"--help", "--config=f.yaml"})
	handbook := app.HandbookConfig{}.WithDefaults()
	developer := app.DimensionConfig{}.WithDefaults("developer")
	relay := app.RelayConfig{}.WithDefaults()
	for flag, value := range map[string]any{
		"handbook-group": handbook.Group, "handbook-inbox-ttl": handbook.InboxTTL, "handbook-batch-size": handbook.BatchSize,
		"developer-topic": developer.Topic, "developer-flush-after": developer.FlushAfter, "developer-group": "from ${file}",
		"outbox-poll-every": relay.PollEvery, "retry-max": relay.Retry.Max, "check-every": developer.CheckEvery,
		"verify-every":          handbook.VerifyEvery,
		"kafka-max-batch-bytes": kafka.Config{}.WithDefaults().MaxBatchBytes,
		"postgres-schema":       postgres.Config{}.WithDefaults().Schema,
		"clickhouse-timeout":    clickhouse.Config{}.WithDefaults().Timeout,
	} {
		if want := fmt.Sprintf("--%s=%v", flag, value); !strings.Contains(strings.ReplaceAll(help, `"`, ""), want) {
			t.Errorf("the help lacks %s", want)
		}
	}
}

func TestFlagWinsOverItsVariable(t *testing.T) {
	_, stdout, _ := execute(t, pinsync(), []string{dsn, "PINSYNC_POSTGRES_SCHEMA=variable"}, []string{"migrate", "--print", "--postgres-schema=flag"})
	if !strings.Contains(stdout, `"flag".projects`) {
		t.Errorf("the SQL is not for schema flag:\n%s", stdout)
	}
}

func TestEverySettingIsAFlagAVariableAndDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/settings.md")
	if err != nil {
		t.Fatal(err)
	}
	_, help, _ := execute(t, pinsync(), nil, []string{"--help"})
	var variables []string
	for _, flag := range regexp.MustCompile(`(?m)^ {2,6}--([a-z-]+)`).FindAllStringSubmatch(help, -1) {
		if flag[1] != "version" {
			variables = append(variables, "PINSYNC_"+strings.ToUpper(strings.ReplaceAll(flag[1], "-", "_")))
		}
	}
	if inHelp := regexp.MustCompile(`PINSYNC_[A-Z_]+`).FindAllString(help, -1); !slices.Equal(inHelp, variables) {
		t.Errorf("the flags have the variables\n%q, want\n%q", inHelp, variables)
	}
	documented := regexp.MustCompile(`PINSYNC_[A-Z_]+`).FindAllString(string(page), -1)
	slices.Sort(documented)
	if slices.Sort(variables); !slices.Equal(slices.Compact(documented), variables) {
		t.Errorf("docs/settings.md has\n%q, want\n%q", documented, variables)
	}
}

func TestMisspeltVariableGetsAWarningWithTheNearestName(t *testing.T) {
	code, _, stderr := execute(t, host(postgrescli.Replica(postgrescli.Config{}), named("a")), []string{
		dsn, "PINSYNC_HANDBOOK_GROUP_ID=g", "PINSYNC_POSTGRES_SHEMA=s", "PINSYNC_POSTGRES_PORT=5432",
		"PINSYNC_A_TOPIC=t", "PINSYNC_HANDBOOK_GROUP=", "PINSYNC_EMPTY=", "PINSYNC_STACK=1", "PINSYNC_STACK_KAFKA=kfake",
		"PINSYNC_PORT=tcp://10.0.0.1:8080", "PINSYNC_PORT_8080_TCP=tcp://10.0.0.1:8080", "PINSYNC_PORT_8080_TCP_ADDR=10.0.0.1",
		"PINSYNC_SERVICE_HOST=10.0.0.1", "PINSYNC_X_SERVICE_PORT=1", "PINSYNC_X_SERVICE_PORT_HTTP=1", "PINSYNC_X_PORT=tcp://10.0.0.1:1",
	}, []string{"migrate", "--print"})
	if code != 0 || strings.Count(stderr, "\n") != 3 {
		t.Errorf("exit %d: %s", code, stderr)
	}
	wantText(t, stderr,
		"PINSYNC_HANDBOOK_GROUP_ID is no setting, and is ignored; the nearest is PINSYNC_HANDBOOK_GROUP\n",
		"PINSYNC_POSTGRES_SHEMA is no setting, and is ignored; the nearest is PINSYNC_POSTGRES_SCHEMA\n", "PINSYNC_POSTGRES_PORT is")
}
