package porttest

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// mark returns marks that rise with n, and hold bytes that are not text.
func mark(n int) handbook.Mark { return handbook.Mark{0: byte(n), 1: '\\', 2: '\'', 15: 0xff} }

// marked returns the marks that are in the inbox, sorted.
func marked(ctx context.Context, t *testing.T, tx ports.Tx, marks ...handbook.Mark) []handbook.Mark {
	t.Helper()
	found, err := tx.Marked(ctx, marks)
	must(t, "Marked", err)
	slices.SortFunc(found, func(a, b handbook.Mark) int { return slices.Compare(a[:], b[:]) })
	return slices.Compact(found)
}

func addMarks(ctx context.Context, store ports.ReplicaStore, marks ...handbook.Mark) error {
	return store.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error { return tx.Mark(ctx, marks) })
}

func markIsTakenOnce(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	must(t, "Mark", addMarks(ctx, store, mark(3), mark(1)))
	wantError(t, "Mark of one that is there", addMarks(ctx, store, mark(2), mark(3)), ports.ErrConflict)
	commit(ctx, t, store, func(ctx context.Context, tx ports.Tx) {
		equal(t, "Marked", []handbook.Mark{mark(1), mark(3)}, marked(ctx, t, tx, mark(3), mark(2), mark(1), mark(3)))
	})
}

func marksExpireInSteps(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	const limit = 2
	marks := []handbook.Mark{mark(1), mark(2), mark(3), mark(4), mark(5)}
	must(t, "Mark", addMarks(ctx, store, marks...))

	expired, err := store.ExpireMarks(ctx, time.Hour, limit)
	must(t, "ExpireMarks", err)
	equal(t, "fresh marks expired at an age of one hour", 0, expired)

	eventually(ctx, t, "every mark has expired", func() bool {
		step, err := store.ExpireMarks(ctx, time.Millisecond, limit)
		must(t, "ExpireMarks", err)
		if step > limit {
			t.Errorf("ExpireMarks deleted %d marks, over its limit of %d", step, limit)
		}
		expired += step
		view(ctx, t, store, func(ctx context.Context, tx ports.Tx) {
			equal(t, "marks left, against what ExpireMarks reported", len(marks)-expired, len(marked(ctx, t, tx, marks...)))
		})
		return expired >= len(marks) || t.Failed()
	})
	must(t, "Mark of expired marks", addMarks(ctx, store, marks...))
}
