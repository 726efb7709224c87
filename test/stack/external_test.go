package stack_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/test/stack"
)

func TestVariablesNameServersThatAreUsedButNotControlled(t *testing.T) {
	own := startOwn(t, stack.Start, stack.Options{Kafka: stack.Kfake})
	t.Setenv("PINSYNC_STACK_POSTGRES_DSN", own.Postgres.DSN("postgres"))
	t.Setenv("PINSYNC_STACK_CLICKHOUSE_DSN", own.ClickHouse.DSN("default"))
	t.Setenv("PINSYNC_STACK_CLICKHOUSE_HTTP", own.ClickHouse.HTTPAddr())
	t.Setenv("PINSYNC_STACK_KAFKA_BROKERS", own.Kafka.Brokers()[0])

	external, err := stack.Start(t.Context(), stack.Options{})
	check(t, err)

	for _, server := range []restartable{external.Postgres, external.ClickHouse, external.Kafka} {
		for _, err := range []error{server.Stop(), server.Kill(), server.Start(t.Context())} {
			if !errors.Is(err, stack.ErrExternal) {
				t.Errorf("%T: error = %v, want ErrExternal", server, err)
			}
		}
	}
	check(t, external.Close())
	for _, addr := range []string{external.Postgres.Addr(), external.ClickHouse.Addr(), external.Kafka.Brokers()[0]} {
		if !listening(t, addr) {
			t.Errorf("Close ended the server on %s", addr)
		}
	}
}

func TestAMalformedVariableIsNamedWithoutItsPassword(t *testing.T) {
	t.Setenv("PINSYNC_STACK_POSTGRES_DSN", "postgres://user:secret@127.0.0.1:port")
	_, err := stack.StartPostgres(t.Context(), stack.Options{})
	if err == nil || !strings.Contains(err.Error(), "PINSYNC_STACK_POSTGRES_DSN") || strings.Contains(err.Error(), "secret") {
		t.Errorf("error = %v", err)
	}
}

func TestAMissingServerSaysWhatToInstall(t *testing.T) {
	for _, name := range []string{"PATH", "HOME", "XDG_CACHE_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	t.Setenv("PINSYNC_STACK_CLICKHOUSE_DSN", "")
	t.Setenv("PINSYNC_STACK_KAFKA_BROKERS", "")

	_, clickHouseErr := stack.StartClickHouse(t.Context(), stack.Options{})
	_, kafkaErr := stack.StartKafka(t.Context(), stack.Options{Kafka: stack.ApacheKafka})
	for advice, err := range map[string]error{"install npm": clickHouseErr, "install Java": kafkaErr} {
		if err == nil || !strings.Contains(err.Error(), advice) {
			t.Errorf("error = %v, want one that says %q", err, advice)
		}
	}
}
