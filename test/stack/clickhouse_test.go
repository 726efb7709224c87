package stack_test

import (
	"strings"
	"testing"

	"github.com/uptrace/go-clickhouse/ch"

	"github.com/pin-chessboard/pinsync/test/stack"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestClickHouseKeepsDataAcrossRestarts(t *testing.T) {
	server := startOwn(t, stack.StartClickHouse, stack.Options{})
	query(t, server, "CREATE DATABASE kept")
	query(t, server, "CREATE TABLE kept.t (n UInt64) ENGINE = MergeTree ORDER BY n")
	query(t, server, "INSERT INTO kept.t SELECT 42")
	query(t, server, "CREATE TABLE default.t ENGINE = MergeTree ORDER BY n AS SELECT * FROM kept.t")

	checkRestarts(t, server, server.Addr(), func(t *testing.T) {
		for _, database := range []string{"kept", "default"} {
			got, err := nativeNumber(t, server.DSN(database), "SELECT n FROM t")
			if err != nil || got != 42 {
				t.Errorf("%s.t holds %d, %v; want 42", database, got, err)
			}
		}
	})
}

func TestClickHouseQuery(t *testing.T) {
	server := stacktest.ClickHouse(t)
	if got, want := query(t, server, "SELECT number, 'x' FROM numbers(2)"), "0\tx\n1\tx"; got != want {
		t.Errorf("result = %q, want %q", got, want)
	}
	if _, err := server.Query(t.Context(), "SELECT * FROM missing"); err == nil || !strings.Contains(err.Error(), "UNKNOWN_TABLE") {
		t.Errorf("error = %v, want the server's UNKNOWN_TABLE", err)
	}
}

func query(t *testing.T, server *stack.ClickHouse, sql string) string {
	t.Helper()
	result, err := server.Query(t.Context(), sql)
	check(t, err)
	return result
}

func nativeNumber(t *testing.T, dsn, sql string) (uint64, error) {
	t.Helper()
	db := ch.Connect(ch.WithDSN(dsn), ch.WithMaxRetries(0), ch.WithCompression(false))
	defer func() { check(t, db.Close()) }()
	var n uint64
	err := db.NewRaw(sql).Scan(t.Context(), &n)
	return n, err
}
