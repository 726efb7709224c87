package porttest

import (
	"context"
	"testing"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/ports"
)

func emptyPayloadIsRefused(ctx context.Context, t *testing.T, f outboxFixture) {
	for _, payload := range [][]byte{nil, {}} {
		empty := outgoing(2, 1)
		empty.Payload = payload
		commit(ctx, t, f.store, func(ctx context.Context, tx ports.Tx) {
			if tx.Enqueue(ctx, outgoing(1, 1), empty) == nil {
				t.Errorf("Enqueue took an event whose Payload is %#v", payload)
			}
		})
	}
	wantGiven(t, f.dispatch(ctx, t, 10, sendAll))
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
