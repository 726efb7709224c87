package porttest

import (
	"context"
	"testing"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

func nilPayloadIsLeftOut(ctx context.Context, t *testing.T, f outboxFixture) {
	silent := outgoing(1, 1)
	silent.Payload = nil
	must(t, "Enqueue of nothing but a nil Payload", f.enqueue(ctx, silent))

	events := []event.Outgoing{silent, outgoing(1, 2), {}, outgoing(2, 1)}
	must(t, "Enqueue", f.enqueue(ctx, events...))
	equal(t, "the caller's slice", []event.Outgoing{silent, outgoing(1, 2), {}, outgoing(2, 1)}, events)
	wantGiven(t, f.dispatch(ctx, t, 10, sendAll), outgoing(1, 2), outgoing(2, 1))
}

func zeroAggregateIsRefused(ctx context.Context, t *testing.T, f outboxFixture) {
	keyless := outgoing(2, 1)
	keyless.AggregateID = uuid.Nil
	commit(ctx, t, f.store, func(ctx context.Context, tx ports.Tx) {
		if tx.Enqueue(ctx, outgoing(1, 1), keyless) == nil {
			t.Error("Enqueue took an event with a zero AggregateID")
		}
	})
	wantGiven(t, f.dispatch(ctx, t, 10, sendAll))
}
