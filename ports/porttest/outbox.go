package porttest

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// Outbox checks a ports.Outbox, and the Tx.Enqueue of the store that fills it.
func Outbox(t *testing.T, open func(t *testing.T) (ports.ReplicaStore, ports.Outbox)) {
	t.Helper()
	run(t, func(t *testing.T) outboxFixture {
		store, outbox := open(t)
		return outboxFixture{store: store, outbox: outbox}
	}, []rule[outboxFixture]{
		{"every field of an event is kept", eventFieldsAreKept},
		{"an event without a time gets the present one", zeroTimeBecomesNow},
		{"an event with no Payload is refused", emptyPayloadIsRefused},
		{"a zero AggregateID is refused with its whole call", zeroAggregateIsRefused},
		{"only committed events wait", onlyCommittedEventsWait},
		{"a commit signals Enqueued", commitSignals},
		{"events go oldest first up to the limit", eventsGoOldestFirst},
		{"an unsent event waits with the same MessageID", unsentEventWaits},
		{"an event that commits late is not passed over", lateCommitIsSent},
		{"one Dispatch runs at a time", oneDispatchAtATime},
		{"a hold keeps back its own aggregate only", holdKeepsBackAggregate},
		{"a hold runs out and is counted", holdRunsOut},
	})
}

type outboxFixture struct {
	store  ports.ReplicaStore
	outbox ports.Outbox
}

func outgoing(aggregate int, version int64) event.Outgoing {
	return event.Outgoing{
		AggregateID: numberedID(aggregate), AggregateType: "Project", Version: version,
		OccurredAt: time.Date(2025, 3, 1, 10, 0, int(version), 123_456_000, time.UTC),
		Payload:    fmt.Appendf(nil, `{"Version":%d}`, version),
	}
}

func (f outboxFixture) enqueue(ctx context.Context, events ...event.Outgoing) error {
	return f.store.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error { return tx.Enqueue(ctx, events...) })
}

// dispatch returns the events that decide was given.
func (f outboxFixture) dispatch(ctx context.Context, t *testing.T, limit int, decide func([]ports.Waiting) ports.Dispatched) []ports.Waiting {
	t.Helper()
	var given []ports.Waiting
	count, err := f.outbox.Dispatch(ctx, limit, func(_ context.Context, waiting []ports.Waiting) ports.Dispatched {
		if len(waiting) == 0 {
			t.Error("Dispatch called send with nothing")
			return ports.Dispatched{}
		}
		given = append(given, waiting...)
		return decide(waiting)
	})
	must(t, "Dispatch", err)
	equal(t, "the count that Dispatch returned", len(given), count)
	return given
}

func (f outboxFixture) backlog(ctx context.Context, t *testing.T) ports.Backlog {
	t.Helper()
	backlog, err := f.outbox.Backlog(ctx)
	must(t, "Backlog", err)
	return backlog
}

func sendAll(waiting []ports.Waiting) (result ports.Dispatched) {
	for _, w := range waiting {
		result.Sent = append(result.Sent, w.Seq)
	}
	return result
}

func sendNone([]ports.Waiting) ports.Dispatched { return ports.Dispatched{} }

func holdFirst(duration time.Duration, reason string) func([]ports.Waiting) ports.Dispatched {
	return func(waiting []ports.Waiting) ports.Dispatched {
		return ports.Dispatched{Held: []ports.Hold{{Seq: waiting[0].Seq, For: duration, Reason: reason}}}
	}
}

func wantGiven(t *testing.T, given []ports.Waiting, want ...event.Outgoing) {
	t.Helper()
	got := make([]event.Outgoing, len(given))
	for i, w := range given {
		got[i] = w.Outgoing
	}
	equal(t, "events given to send", want, got)
	if len(got) != len(want) {
		t.FailNow()
	}
}
