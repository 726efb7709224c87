package porttest

import (
	"context"
	"maps"
	"math"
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

func entriesOf(recordID int64, marks ...handbook.Mark) []handbook.InboxEntry {
	entries := make([]handbook.InboxEntry, len(marks))
	for i, mark := range marks {
		entries[i] = handbook.InboxEntry{Mark: mark, RecordID: recordID}
	}
	return entries
}

func addMarks(ctx context.Context, store ports.ReplicaStore, marks ...handbook.Mark) error {
	return store.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error { return tx.Mark(ctx, entriesOf(7, marks...)) })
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

func inboxKeepsRecords(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	commit(ctx, t, store, func(ctx context.Context, tx ports.Tx) {
		must(t, "Mark", tx.Mark(ctx, slices.Concat(entriesOf(8, mark(3)), entriesOf(math.MaxInt64, mark(1)), entriesOf(8, mark(2)))))
	})
	wantError(t, "Mark of one that another record has", addMarks(ctx, store, mark(5), mark(3)), ports.ErrConflict)
	view(ctx, t, store, func(ctx context.Context, tx ports.Tx) {
		got, err := tx.Marked(ctx, []handbook.Mark{mark(5), mark(3), mark(1), mark(3)})
		must(t, "Marked", err)
		equal(t, "Marked", handbook.Inbox{mark(1): math.MaxInt64, mark(3): 8}, got)
	})
}
