package native_test

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/test/stack"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestMain(m *testing.M) { stacktest.Main(m, func() error { return goleak.Find() }) }

// numbers are rows of one Int64, with no struct behind them.
type numbers []int64

var int64Type = &column.Type{Name: "Int64", Kind: column.Int, Size: 8}

func upTo(n int) numbers {
	rows := make(numbers, n)
	for i := range rows {
		rows[i] = int64(i + 1)
	}
	return rows
}

// table is a test's own table of numbers, and a way to it.
type table struct {
	name   string
	server native.Server
	pool   *native.Pool
}

func newTable(t *testing.T) table { return newTableOn(t, stacktest.ClickHouse(t)) }

func newTableOn(t *testing.T, on *stack.ClickHouse) table {
	t.Helper()
	database := stacktest.Name(t)
	dsn, err := url.Parse(on.DSN(database))
	must(t, err)
	server := native.Server{Addrs: []string{on.Addr()}, User: dsn.User.Username()}
	server.Password, _ = dsn.User.Password()
	tb := table{name: database + ".numbers", server: server}.open(t, stacktest.Patience)
	must(t, tb.pool.Exec(t.Context(), "CREATE DATABASE "+database))
	t.Cleanup(func() { must(t, tb.pool.Exec(context.WithoutCancel(t.Context()), "DROP DATABASE "+database+" SYNC")) })
	must(t, tb.pool.Exec(t.Context(), "CREATE TABLE "+tb.name+" (N Int64) ENGINE = MergeTree ORDER BY N"))
	return tb
}

// open returns the table with a pool of its own.
func (tb table) open(t *testing.T, timeout time.Duration) table {
	tb.pool = native.NewPool(tb.server, timeout)
	t.Cleanup(tb.pool.Close)
	return tb
}

func (tb table) insert(ctx context.Context, rows numbers) error {
	block := native.NewBlock([]native.Column{{Name: "N", Type: int64Type}})
	for _, n := range rows {
		cell, _ := int64Type.AppendInt(nil, n)
		block.Add(cell)
	}
	return tb.pool.Insert(ctx, tb.name, block)
}

func (tb table) ping(ctx context.Context) error {
	_, err := tb.pool.Query(ctx, "SELECT ''")
	return err
}

// want checks the distinct numbers for which a condition holds.
func (tb table) want(t *testing.T, condition string, want numbers) {
	t.Helper()
	var got numbers
	rows, err := tb.pool.Query(t.Context(), "SELECT formatRow('RowBinary', N) FROM "+tb.name+" WHERE "+condition+" GROUP BY N ORDER BY N")
	must(t, err)
	for _, row := range rows {
		cell := column.NewReader([]byte(row))
		got = append(got, cell.Int(int64Type))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("rows (-want +got):\n%s", diff)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantPlain checks for an error that is to be retried.
func wantPlain(t *testing.T, err error, text string) {
	t.Helper()
	_, defect := errors.AsType[*event.Defect](err)
	if err == nil || !strings.Contains(err.Error(), text) || defect || errors.Is(err, ports.ErrNotMigrated) {
		t.Fatalf("got error %v, want a plain one with %q", err, text)
	}
}
