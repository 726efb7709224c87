package porttest

import (
	"context"
	"errors"
	"sync"
	"testing"

	"github.com/pin-chessboard/pinsync/ports"
)

// racers is the number of transactions in a race.
const racers = 6

// commit runs fn in a transaction that must commit.
func commit(ctx context.Context, t *testing.T, store ports.ReplicaStore, fn func(context.Context, ports.Tx)) {
	t.Helper()
	must(t, "Atomically", store.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error {
		fn(ctx, tx)
		return nil
	}))
}

// abort runs fn in a transaction that then fails.
func abort(ctx context.Context, t *testing.T, store ports.ReplicaStore, fn func(context.Context, ports.Tx)) {
	t.Helper()
	err := store.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error {
		fn(ctx, tx)
		return errAbort
	})
	wantError(t, "Atomically", err, errAbort)
}

// abortAttempt runs fn in an attempt that then fails.
func abortAttempt(ctx context.Context, t *testing.T, tx ports.Tx, fn func()) {
	t.Helper()
	err := tx.Attempt(ctx, func() error {
		fn()
		return errAbort
	})
	wantError(t, "Attempt", err, errAbort)
}

func view(ctx context.Context, t *testing.T, store ports.ReplicaStore, fn func(context.Context, ports.Tx)) {
	t.Helper()
	must(t, "View", store.View(ctx, func(ctx context.Context, tx ports.Tx) error {
		fn(ctx, tx)
		return nil
	}))
}

// race has each racer commit fn once, all at the same time. As the library does,
// a racer starts again after a conflict.
func race(ctx context.Context, t *testing.T, store ports.ReplicaStore, fn func(context.Context, ports.Tx) error) {
	t.Helper()
	errs := make([]error, racers)
	var wg sync.WaitGroup
	for i := range errs {
		wg.Go(func() {
			errs[i] = ports.ErrConflict
			for errors.Is(errs[i], ports.ErrConflict) && ctx.Err() == nil {
				errs[i] = store.Atomically(ctx, fn)
			}
		})
	}
	wg.Wait()
	must(t, "racing transactions", errors.Join(errs...))
}
