package native_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/uptrace/go-clickhouse/ch/chproto"

	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

// behind returns the table with other addresses before its own.
func (tb table) behind(t *testing.T, timeout time.Duration, addrs ...string) table {
	tb.server.Addrs = slices.Concat(addrs, tb.server.Addrs)
	return tb.open(t, timeout)
}

func TestOneCallGetsPastHostsThatAreGoneOrSilent(t *testing.T) {
	gone, silent := listen(t), listen(t)
	must(t, gone.Close())
	table := newTable(t).behind(t, 9*time.Second, gone.Addr().String(), silent.Addr().String())
	must(t, table.insert(t.Context(), upTo(3)))
	table.want(t, "true", upTo(3))
}

func TestEachHostsFailureIsNamed(t *testing.T) {
	first, second := listen(t), listen(t)
	must(t, errors.Join(first.Close(), second.Close()))
	err := table{}.behind(t, stacktest.Patience, first.Addr().String(), second.Addr().String()).ping(t.Context())
	wantPlain(t, err, first.Addr().String())
	wantPlain(t, err, second.Addr().String())
}

func TestAReadOnlyReplicaIsLeftForGood(t *testing.T) {
	direct := newTable(t)
	readOnly, answers := connected(t, direct, exceptionPacket(242, "Table is in readonly mode"))
	table := direct.behind(t, stacktest.Patience, readOnly.server.Addrs...)
	for range 3 {
		must(t, table.insert(t.Context(), upTo(1)))
	}
	if n := answers.Load(); n != 1 {
		t.Errorf("the read-only replica was asked %d times", n)
	}
}

func TestACallersDeadlineDoesNotMoveThePool(t *testing.T) {
	direct := newTable(t)
	first, answers := connected(t, direct, []byte{chproto.ServerEndOfStream})
	table := direct.behind(t, stacktest.Patience, first.server.Addrs...)
	must(t, table.ping(t.Context()))
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := table.pool.Query(ctx, "SELECT toString(sleep(0.5))"); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v, want the caller's deadline", err)
	}
	for range 5 {
		before := answers.Load()
		if must(t, table.ping(t.Context())); answers.Load() == before {
			t.Fatal("the first host was left")
		}
	}
}

func TestAnOldServerGetsOneLine(t *testing.T) {
	direct := newTable(t)
	version, err := direct.pool.Query(t.Context(), "SELECT version()")
	must(t, err)
	old := "23" + version[0][2:]
	table := front{reply: func(client io.Writer, piece []byte) {
		send(client, bytes.ReplaceAll(piece, []byte(version[0]), []byte(old)))
	}}.start(t, direct, stacktest.Patience)
	if err := table.ping(t.Context()); fmt.Sprint(err) != `pinsync needs ClickHouse 24.8 or later, and this is "`+old+`"` {
		t.Errorf("got %v", err)
	}
}
