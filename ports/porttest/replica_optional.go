package porttest

import (
	"context"
	"math"
	"reflect"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// optional returns Atomically for transactions that are a T, or skips the test.
func optional[T any](ctx context.Context, t *testing.T, store ports.ReplicaStore) func(func(context.Context, ports.Tx, T) error) error {
	t.Helper()
	var offered bool
	commit(ctx, t, store, func(_ context.Context, tx ports.Tx) { _, offered = tx.(T) })
	if !offered {
		t.Skipf("the store's Tx is no %s", reflect.TypeFor[T]())
	}
	return func(fn func(context.Context, ports.Tx, T) error) error {
		return store.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error {
			return fn(ctx, tx, tx.(T)) //nolint:forcetypeassert // Checked above.
		})
	}
}

func inboxKeepsRecords(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	atomically := optional[ports.RecordInbox](ctx, t, store)
	markFor := func(marks []handbook.Mark, ids ...int64) error {
		return atomically(func(ctx context.Context, _ ports.Tx, inbox ports.RecordInbox) error {
			return inbox.MarkFor(ctx, marks, ids)
		})
	}
	must(t, "MarkFor of nothing", markFor(nil))
	must(t, "MarkFor", markFor([]handbook.Mark{mark(3), mark(1), mark(2)}, 7, math.MaxInt64, 7))
	must(t, "Mark", addMarks(ctx, store, mark(4)))
	wantError(t, "MarkFor of one that another record has", markFor([]handbook.Mark{mark(5), mark(3)}, 8, 8), ports.ErrConflict)
	wantError(t, "Mark of one that a record has", addMarks(ctx, store, mark(3)), ports.ErrConflict)

	must(t, "MarkedFor", atomically(func(ctx context.Context, tx ports.Tx, inbox ports.RecordInbox) error {
		equal(t, "Marked", []handbook.Mark{mark(1)}, marked(ctx, t, tx, mark(1), mark(5)))
		got, err := inbox.MarkedFor(ctx, []handbook.Mark{mark(5), mark(4), mark(3), mark(1), mark(3)})
		equal(t, "MarkedFor", handbook.Inbox{mark(1): math.MaxInt64, mark(3): 7, mark(4): 0}, got)
		return err
	}))
}

func overwriterLowersVersion(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	atomically := optional[ports.Overwriter](ctx, t, store)
	force := func(records []handbook.Record) error {
		return atomically(func(ctx context.Context, tx ports.Tx, overwriter ports.Overwriter) error {
			if _, err := tx.Lock(ctx, keysOf(records...)); err != nil {
				return err
			}
			return overwriter.Overwrite(ctx, records)
		})
	}
	bystanders := fullRecords(2, 9, "bystander")
	insert(ctx, t, store, inKeyOrder(fullRecords(1, 1<<53, "poisoned"), bystanders)...)
	must(t, "Overwrite of nothing", force(nil))
	must(t, "Overwrite", force(bareRecords(1, 3)))
	wantError(t, "Overwrite of what is missing", force(inKeyOrder(bareRecords(1, 2), bareRecords(3, 1))), ports.ErrConflict)
	wantStored(ctx, t, store, inKeyOrder(bareRecords(1, 3), bystanders)...)
}
