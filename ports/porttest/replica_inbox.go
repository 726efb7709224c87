package porttest

import (
	"context"
	"maps"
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
	return slices.SortedFunc(maps.Keys(found), func(a, b handbook.Mark) int { return slices.Compare(a[:], b[:]) })
}

func addMarks(ctx context.Context, store ports.ReplicaStore, marks ...handbook.Mark) error {
	return store.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error { return tx.Mark(ctx, marks) })
}

func markMayComeAgain(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	must(t, "Mark", addMarks(ctx, store, mark(3), mark(1)))
	must(t, "Mark of one that is there", addMarks(ctx, store, mark(4), mark(3)))
	commit(ctx, t, store, func(ctx context.Context, tx ports.Tx) {
		equal(t, "Marked", []handbook.Mark{mark(1), mark(3), mark(4)}, marked(ctx, t, tx, mark(4), mark(3), mark(2), mark(1), mark(3)))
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

func marksOfLargeBatchesAreFoundUntilTheyExpire(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	all := make([]handbook.Mark, 3000)
	for i := range all {
		all[i] = mark(1).For(int64(i))
	}
	// These overlap, and two begin with the same mark.
	for _, marks := range [][]handbook.Mark{all[:1000], slices.Concat(all[:1], all[900:2000]), all[1990:2010]} {
		must(t, "Mark", addMarks(ctx, store, marks...))
	}
	found := func() (count int) {
		view(ctx, t, store, func(ctx context.Context, tx ports.Tx) { count = len(marked(ctx, t, tx, all...)) })
		return count
	}
	for more := true; more && !t.Failed(); {
		equal(t, "marks before a step of indexing", 2010, found())
		var err error
		more, err = store.IndexMarks(ctx)
		must(t, "IndexMarks", err)
	}
	must(t, "Mark", addMarks(ctx, store, all[2010:]...))
	equal(t, "marks", len(all), found())

	eventually(ctx, t, "every mark has expired", func() bool {
		_, err := store.ExpireMarks(ctx, time.Millisecond, len(all))
		must(t, "ExpireMarks", err)
		return found() == 0
	})
}
