package stack_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/test/stack"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestPostgresKeepsDataAcrossRestarts(t *testing.T) {
	server := startOwn(t, stack.StartPostgres, stack.Options{})
	check(t, server.CreateDatabase(t.Context(), "kept"))
	dsn := server.DSN("kept")
	psql(t, server, dsn, "CREATE TABLE t AS SELECT 42 AS n")

	checkRestarts(t, server, server.Addr(), func(t *testing.T) {
		if got := psql(t, server, dsn, "SELECT n, current_setting('fsync') FROM t"); got != "42|on" {
			t.Errorf("row and fsync = %q, want 42|on", got)
		}
	})
}

func TestPostgresDSNIsAFreshDatabaseUntilTheTestEnds(t *testing.T) {
	server := stacktest.Postgres(t)
	var name string
	t.Run("with a 'difficult' name, longer than PostgreSQL allows for a database", func(t *testing.T) {
		name = psql(t, server, stacktest.PostgresDSN(t), "SELECT current_database()")
	})
	left := psql(t, server, stacktest.PostgresDSN(t), "SELECT count(*) FROM pg_database WHERE datname = '"+name+"'")
	if left != "0" {
		t.Errorf("database %s outlived its test", name)
	}
}

func psql(t *testing.T, server *stack.Postgres, dsn, sql string) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), filepath.Join(server.BinDir(), "psql"), "-XAtc", sql, dsn).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", sql, err, output)
	}
	return strings.TrimSpace(string(output))
}
