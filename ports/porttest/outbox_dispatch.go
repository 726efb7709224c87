package porttest

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

func eventFieldsAreKept(ctx context.Context, t *testing.T, f outboxFixture) {
	bare, full := outgoing(1, 1), outgoing(2, 2)
	full.Topic, full.Version, full.Trace, full.Payload = "elsewhere", 1<<40, trace(1), []byte(awkwardText+"\x00\xff")
	full.Trace.CorrelationID = awkwardText
	must(t, "Enqueue", f.enqueue(ctx, bare, full))
	wantGiven(t, f.dispatch(ctx, t, 10, sendAll), bare, full)
}

func zeroTimeBecomesNow(ctx context.Context, t *testing.T, f outboxFixture) {
	timeless := outgoing(1, 1)
	timeless.OccurredAt = time.Time{}
	must(t, "Enqueue", f.enqueue(ctx, timeless))
	given := f.dispatch(ctx, t, 10, sendNone)
	if len(given) != 1 {
		t.Fatalf("Dispatch gave %d events, want 1", len(given))
	}
	wantRecent(t, "OccurredAt", given[0].OccurredAt)
	// A resend has the same time.
	timeless.OccurredAt = given[0].OccurredAt.Truncate(time.Microsecond)
	wantGiven(t, f.dispatch(ctx, t, 10, sendAll), timeless)
}

func onlyCommittedEventsWait(ctx context.Context, t *testing.T, f outboxFixture) {
	abort(ctx, t, f.store, func(ctx context.Context, tx ports.Tx) { must(t, "Enqueue", tx.Enqueue(ctx, outgoing(1, 1))) })
	commit(ctx, t, f.store, func(txCtx context.Context, tx ports.Tx) {
		must(t, "Enqueue", tx.Enqueue(txCtx, outgoing(2, 1)))
		abortAttempt(txCtx, t, tx, func() { must(t, "Enqueue", tx.Enqueue(txCtx, outgoing(3, 1))) })
		wantGiven(t, f.dispatch(ctx, t, 10, sendAll))
	})
	wantGiven(t, f.dispatch(ctx, t, 10, sendAll), outgoing(2, 1))
}

func commitSignals(ctx context.Context, t *testing.T, f outboxFixture) {
	enqueued := f.outbox.Enqueued()
	// Nobody listens yet, which must not hold up the second commit.
	must(t, "Enqueue", f.enqueue(ctx, outgoing(1, 1)))
	must(t, "Enqueue", f.enqueue(ctx, outgoing(1, 2)))
	select {
	case <-enqueued:
	case <-ctx.Done():
		t.Fatal("Enqueued gave no signal after a commit")
	}
}

func eventsGoOldestFirst(ctx context.Context, t *testing.T, f outboxFixture) {
	events := []event.Outgoing{outgoing(3, 1), outgoing(1, 7), outgoing(3, 2), outgoing(2, 1), outgoing(1, 8)}
	must(t, "Enqueue", f.enqueue(ctx, events[:3]...))
	must(t, "Enqueue", f.enqueue(ctx, events[3:]...))
	backlog := f.backlog(ctx, t)
	equal(t, "Backlog", ports.Backlog{Events: 5, Oldest: backlog.Oldest}, backlog)
	wantRecent(t, "Backlog.Oldest, the time of enqueueing,", backlog.Oldest)

	for batch := range slices.Chunk(events, 2) {
		wantGiven(t, f.dispatch(ctx, t, 2, sendAll), batch...)
	}
	wantGiven(t, f.dispatch(ctx, t, 2, sendAll))
	equal(t, "Backlog of an empty outbox", ports.Backlog{}, f.backlog(ctx, t))
}

func unsentEventWaits(ctx context.Context, t *testing.T, f outboxFixture) {
	must(t, "Enqueue", f.enqueue(ctx, outgoing(1, 1), outgoing(2, 1), outgoing(3, 1)))
	first := f.dispatch(ctx, t, 10, sendNone)
	wantGiven(t, first, outgoing(1, 1), outgoing(2, 1), outgoing(3, 1))
	ids := map[[16]byte]bool{{}: true}
	for _, w := range first {
		if ids[w.MessageID] {
			t.Errorf("MessageID %x is zero or not unique", w.MessageID)
		}
		ids[w.MessageID] = true
	}

	sendSecond := func([]ports.Waiting) ports.Dispatched { return sendAll(first[1:2]) }
	equal(t, "events given again", first, f.dispatch(ctx, t, 10, sendSecond))
	equal(t, "events left after the second was sent", []ports.Waiting{first[0], first[2]}, f.dispatch(ctx, t, 10, sendAll))
}

func lateCommitIsSent(ctx context.Context, t *testing.T, f outboxFixture) {
	var (
		overtaker func() error
		given     []ports.Waiting
	)
	commit(ctx, t, f.store, func(txCtx context.Context, tx ports.Tx) {
		must(t, "Enqueue", tx.Enqueue(txCtx, outgoing(1, 1)))
		overtaker = meanwhile(func() error { return f.enqueue(ctx, outgoing(2, 1)) })
		given = f.dispatch(ctx, t, 10, sendAll)
	})
	must(t, "Enqueue", overtaker())
	given = append(given, f.dispatch(ctx, t, 10, sendAll)...)
	slices.SortFunc(given, func(a, b ports.Waiting) int { return compareIDs(a.AggregateID, b.AggregateID) })
	wantGiven(t, given, outgoing(1, 1), outgoing(2, 1))
}

func oneDispatchAtATime(ctx context.Context, t *testing.T, f outboxFixture) {
	must(t, "Enqueue", f.enqueue(ctx, outgoing(1, 1), outgoing(1, 2)))
	given := f.dispatch(ctx, t, 1, func(waiting []ports.Waiting) ports.Dispatched {
		equal(t, "events given to a second Dispatch during the first", nil, f.dispatch(ctx, t, 10, sendNone))
		must(t, "Enqueue during a Dispatch", f.enqueue(ctx, outgoing(1, 3)))
		return sendAll(waiting)
	})
	wantGiven(t, given, outgoing(1, 1))
	wantGiven(t, f.dispatch(ctx, t, 10, sendAll), outgoing(1, 2), outgoing(1, 3))
}

func holdKeepsBackAggregate(ctx context.Context, t *testing.T, f outboxFixture) {
	must(t, "Enqueue", f.enqueue(ctx, outgoing(1, 1), outgoing(1, 2), outgoing(2, 1), outgoing(3, 1)))
	wantGiven(t, f.dispatch(ctx, t, 1, holdFirst(time.Hour, awkwardText)), outgoing(1, 1))
	// What is kept back must not use up the limit.
	wantGiven(t, f.dispatch(ctx, t, 1, holdFirst(time.Hour, "a later reason")), outgoing(2, 1))
	must(t, "Enqueue", f.enqueue(ctx, outgoing(1, 3)))
	wantGiven(t, f.dispatch(ctx, t, 10, sendAll), outgoing(3, 1))

	backlog := f.backlog(ctx, t)
	equal(t, "Backlog", ports.Backlog{Events: 4, Oldest: backlog.Oldest, Failing: 2, Reason: awkwardText}, backlog)
}

func holdRunsOut(ctx context.Context, t *testing.T, f outboxFixture) {
	must(t, "Enqueue", f.enqueue(ctx, outgoing(1, 1), outgoing(1, 2)))
	for failures := range 3 {
		var given []ports.Waiting
		eventually(ctx, t, "a hold of 1 ms has run out", func() bool {
			given = f.dispatch(ctx, t, 10, holdFirst(time.Millisecond, "refused"))
			return len(given) > 0
		})
		wantGiven(t, given, outgoing(1, 1), outgoing(1, 2))
		equal(t, "Failures of the held event and of the next", []int{failures, 0}, []int{given[0].Failures, given[1].Failures})
	}
}
