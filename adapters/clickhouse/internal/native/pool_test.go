package native_test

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

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
	"github.com/pin-chessboard/pinsync/test/stack"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

// stallable is a link that can swallow the server's answers and stay open.
type stallable struct {
	stalled   atomic.Bool
	swallowed atomic.Int32
}

func (s *stallable) open(t *testing.T, timeout time.Duration) table {
	t.Helper()
	table := front{reply: func(client io.Writer, piece []byte) {
		if s.stalled.Load() {
			s.swallowed.Add(1)
			return
		}
		send(client, piece)
	}}.start(t, newTable(t), timeout)
	stacktest.Eventually(t, "a connection", func() bool { return table.ping(t.Context()) == nil })
	return table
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
	table := link.open(t, 300*time.Millisecond)
	link.stalled.Store(true)
	wantPlain(t, table.insert(t.Context(), upTo(1)), "within 300ms") // on an open connection
	wantPlain(t, table.ping(t.Context()), "within 300ms")            // in the handshake
	link.stalled.Store(false)
	stacktest.Eventually(t, "an insert", func() bool { return table.insert(t.Context(), upTo(1)) == nil })
}

func TestACancelledCallReturnsAtOnce(t *testing.T) {
	var link stallable
	table := link.open(t, time.Hour)
	ctx, cancel := context.WithCancel(t.Context())
	result := link.stall(t, func() error { return table.insert(ctx, upTo(1)) })
	cancel()
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want context.Canceled", err)
	}
}

func TestAFullLaneHoldsUpNoOther(t *testing.T) {
	var link stallable
	stuck := link.open(t, time.Hour)
	other := stuck
	other.pool = new(stuck.pool.Lane())
	link.stalled.Store(true)
	ctx, cancel := context.WithCancel(t.Context())
	var writers sync.WaitGroup
	defer writers.Wait()
	defer cancel()
	for range 10 {
		writers.Go(func() { _ = stuck.insert(ctx, upTo(1)) })
	}
	stacktest.Eventually(t, "the lane to fill", func() bool { return link.swallowed.Load() >= 8 })
	link.stalled.Store(false)
	must(t, other.insert(t.Context(), upTo(1)))
}

func TestCloseInterruptsCalls(t *testing.T) {
	var link stallable
	table := link.open(t, time.Hour)
	result := link.stall(t, func() error { return table.ping(t.Context()) })
	table.pool.Close()
	wantPlain(t, <-result, "the database is closed")
	wantPlain(t, table.ping(t.Context()), "the database is closed")
}

func TestInsertsMayBeCancelledAtAnyMoment(t *testing.T) {
	table := newTable(t)
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			rows := upTo(1000)
			for i := range 40 {
				ctx, cancel := context.WithTimeout(t.Context(), time.Duration(i*i)*20*time.Microsecond)
				if err := table.insert(ctx, rows); err != nil && !errors.Is(err, context.DeadlineExceeded) {
					t.Error(err)
				}
				cancel()
				rows[0]++ // The rows are the caller's again.
			}
		})
	}
	writers.Wait()
	must(t, table.insert(t.Context(), numbers{-1}))
	table.want(t, "N < 0", numbers{-1})
}

func TestFailedDialsLeaveNoGoroutine(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	gone := listen(t)
	must(t, gone.Close())
	table := table{server: native.Server{Addrs: []string{gone.Addr().String()}}}.open(t, stacktest.Patience)
	for range 20 {
		wantPlain(t, table.ping(t.Context()), "refused")
	}
	table.pool.Close()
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
	table := newTableOn(t, server)

	rows := upTo(20)
	var writers errgroup.Group // They fill the pool, and wait for their turns.
	for i := range rows[1:] {
		writers.Go(func() error { return table.insert(t.Context(), rows[i+1:i+2]) })
	}
	must(t, writers.Wait())

	must(t, server.Kill())
	must(t, server.Start(t.Context()))
	must(t, table.insert(t.Context(), rows[:1]))
	table.want(t, "true", rows)
}
