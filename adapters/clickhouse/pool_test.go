package clickhouse_test

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"
	"golang.org/x/sync/errgroup"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/test/stack"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

// stallable is a link that can swallow the server's answers and stay open.
type stallable struct {
	stalled   atomic.Bool
	swallowed atomic.Int32
}

func (s *stallable) open(t *testing.T, timeout time.Duration) (*developers, *clickhouse.DB) {
	t.Helper()
	_, direct := migrated(t)
	dsn := front{reply: func(client io.Writer, piece []byte) {
		if s.stalled.Load() {
			s.swallowed.Add(1)
			return
		}
		send(client, piece)
	}}.start(t, direct, "sslmode=disable")
	db := open(t, dsn, clickhouse.Config{Timeout: timeout})
	table := clickhouse.NewDevelopers(db)
	stacktest.Eventually(t, "a connection", func() bool { return table.Ping(t.Context()) == nil })
	return table, db
}

// stall returns once call is waiting for an answer that will not come.
func (s *stallable) stall(t *testing.T, call func() error) <-chan error {
	t.Helper()
	s.stalled.Store(true)
	result := make(chan error, 1)
	go func() { result <- call() }()
	stacktest.Eventually(t, "the call to stall", func() bool { return s.swallowed.Load() > 0 })
	return result
}

func TestAStalledLinkTimesOutAndRecovers(t *testing.T) {
	var link stallable
	table, _ := link.open(t, 300*time.Millisecond)
	link.stalled.Store(true)
	wantPlain(t, table.Insert(t.Context(), newDevelopers(1)), "within 300ms") // on an open connection
	wantPlain(t, table.Ping(t.Context()), "within 300ms")                     // in the handshake
	link.stalled.Store(false)
	stacktest.Eventually(t, "an insert", func() bool { return table.Insert(t.Context(), newDevelopers(1)) == nil })
}

func TestACancelledCallReturnsAtOnce(t *testing.T) {
	var link stallable
	table, _ := link.open(t, time.Hour)
	ctx, cancel := context.WithCancel(t.Context())
	result := link.stall(t, func() error { return table.Insert(ctx, newDevelopers(1)) })
	cancel()
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want context.Canceled", err)
	}
}

func TestCloseInterruptsCalls(t *testing.T) {
	var link stallable
	table, db := link.open(t, time.Hour)
	result := link.stall(t, func() error { return table.Ping(t.Context()) })
	must(t, db.Close())
	wantPlain(t, <-result, "the database is closed")
	wantPlain(t, table.Ping(t.Context()), "the database is closed")
}

func TestInsertsMayBeCancelledAtAnyMoment(t *testing.T) {
	table, _ := migrated(t)
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			rows := newDevelopers(1000)
			for i := range 40 {
				ctx, cancel := context.WithTimeout(t.Context(), time.Duration(i*i)*20*time.Microsecond)
				if err := table.Insert(ctx, rows); err != nil && !errors.Is(err, context.DeadlineExceeded) {
					t.Error(err)
				}
				cancel()
				rows[0].SourceVersion++ // The rows are the caller's again.
			}
		})
	}
	writers.Wait()
	rows := newDevelopers(1)
	must(t, table.Insert(t.Context(), rows))
	wantLatest(t, table, rows...)
}

func TestFailedDialsLeaveNoGoroutine(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	gone := listen(t)
	must(t, gone.Close())
	db := open(t, "clickhouse://me:hush@"+gone.Addr().String()+"?sslmode=disable", clickhouse.Config{})
	for range 20 {
		wantPlain(t, clickhouse.NewDevelopers(db).Ping(t.Context()), "refused")
	}
	must(t, db.Close())
}

func TestTheFirstCallAfterARestartWorks(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a server")
	}
	server, err := stack.StartClickHouse(t.Context(), stack.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, server.Close()) })
	if errors.Is(server.Start(t.Context()), stack.ErrExternal) {
		t.Skip(stack.ErrExternal)
	}
	table := clickhouse.NewDevelopers(open(t, server.DSN("restarted"), clickhouse.Config{}))
	must(t, table.Migrate(t.Context()))

	rows := newDevelopers(20)
	var writers errgroup.Group // They fill the pool, and wait for their turns.
	for i := range rows[1:] {
		writers.Go(func() error { return table.Insert(t.Context(), rows[i+1:i+2]) })
	}
	must(t, writers.Wait())

	must(t, server.Kill())
	must(t, server.Start(t.Context()))
	must(t, table.Insert(t.Context(), rows[:1]))
	wantLatest(t, table, rows...)
}
