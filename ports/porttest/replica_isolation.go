package porttest

import (
	"context"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// writeStep writes a city, a mark and a position that all carry the number n.
func writeStep(ctx context.Context, t *testing.T, tx ports.Tx, n int) {
	t.Helper()
	must(t, "Insert", insertIn(ctx, tx, []handbook.Record{city(int64(n), 1, "Step")}))
	must(t, "Mark", tx.Mark(ctx, []handbook.Mark{mark(n)}))
	_, err := tx.LockPositions(ctx, testGroup, []event.Partition{partition(0)})
	must(t, "LockPositions", err)
	must(t, "SetPositions", tx.SetPositions(ctx, testGroup, event.Positions{partition(0): int64(n)}))
}

// wantSteps checks that, of the steps up to 5, just these are committed.
func wantSteps(ctx context.Context, t *testing.T, store ports.ReplicaStore, steps ...int) {
	t.Helper()
	var (
		cities    []handbook.Record
		marks     []handbook.Mark
		positions = event.Positions{}
	)
	for _, n := range steps {
		cities, marks = append(cities, city(int64(n), 1, "Step")), append(marks, mark(n))
		positions[partition(0)] = int64(n)
	}
	wantStored(ctx, t, store, cities...)
	wantPositions(ctx, t, store, testGroup, positions)
	view(ctx, t, store, func(ctx context.Context, tx ports.Tx) {
		equal(t, "stored marks", marks, marked(ctx, t, tx, mark(1), mark(2), mark(3), mark(4), mark(5)))
	})
}

func failureLeavesNothing(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	commit(ctx, t, store, func(ctx context.Context, tx ports.Tx) { writeStep(ctx, t, tx, 1) })
	abort(ctx, t, store, func(ctx context.Context, tx ports.Tx) {
		renamed := city(1, 2, "Renamed")
		_, err := lock(ctx, tx, keysOf(renamed))
		must(t, "Lock", err)
		must(t, "Update", updateIn(ctx, tx, []handbook.Record{renamed}))
		must(t, "Attempt", tx.Attempt(ctx, func() error {
			writeStep(ctx, t, tx, 2)
			return nil
		}))
	})
	wantSteps(ctx, t, store, 1)
}

func cancellationLeavesNothing(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	doomed, cancel := context.WithCancel(ctx)
	defer cancel()
	err := store.Atomically(doomed, func(ctx context.Context, tx ports.Tx) error {
		writeStep(ctx, t, tx, 1)
		cancel()
		return doomed.Err()
	})
	wantError(t, "Atomically", err, context.Canceled)
	wantSteps(ctx, t, store)

	// The same writes would wait for ever on a lock that was left behind.
	commit(ctx, t, store, func(ctx context.Context, tx ports.Tx) { writeStep(ctx, t, tx, 1) })
	wantSteps(ctx, t, store, 1)
}

func attemptUndoesItself(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	commit(ctx, t, store, func(ctx context.Context, tx ports.Tx) {
		writeStep(ctx, t, tx, 1)
		err := tx.Attempt(ctx, func() error {
			writeStep(ctx, t, tx, 2)
			return insertIn(ctx, tx, []handbook.Record{city(1, 2, "Again")})
		})
		wantError(t, "Attempt", err, ports.ErrConflict)
		must(t, "Attempt", tx.Attempt(ctx, func() error {
			writeStep(ctx, t, tx, 3)
			return nil
		}))
		abortAttempt(ctx, t, tx, func() {
			writeStep(ctx, t, tx, 4)
			abortAttempt(ctx, t, tx, func() { writeStep(ctx, t, tx, 5) })
		})
	})
	wantSteps(ctx, t, store, 1, 3)
}

func uncommittedIsPrivate(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	commit(ctx, t, store, func(txCtx context.Context, tx ports.Tx) {
		writeStep(txCtx, t, tx, 1)
		own := []handbook.Record{city(1, 1, "Step")}
		equal(t, "Read of the transaction's own insert", own, read(txCtx, t, tx, keysOf(own...)))
		equal(t, "Marked of the transaction's own mark", []handbook.Mark{mark(1)}, marked(txCtx, t, tx, mark(1)))
		wantSteps(ctx, t, store)
	})
	wantSteps(ctx, t, store, 1)
}

func viewIsOneSnapshot(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	before, after := bareRecords(1, 1), fullRecords(1, 2, "after")
	insert(ctx, t, store, before...)
	var writer func() error
	view(ctx, t, store, func(viewCtx context.Context, tx ports.Tx) {
		equal(t, "the first Read", before[:1], read(viewCtx, t, tx, keysOf(before[0])))
		writer = meanwhile(func() error { return overwrite(ctx, store, after...) })
		equal(t, "a Read after another transaction's commit", before, read(viewCtx, t, tx, keysOf(before...)))
	})
	must(t, "the writer", writer())
	wantStored(ctx, t, store, after...)
}

func referenceHoldsOffWriter(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	before, after := city(1, 1, "Sochi"), city(1, 2, "Greater Sochi")
	insert(ctx, t, store, before)
	var writer func() error
	commit(ctx, t, store, func(txCtx context.Context, tx ports.Tx) {
		_, err := tx.ReadReferences(txCtx, keysOf(before))
		must(t, "ReadReferences", err)
		writer = meanwhile(func() error { return overwrite(ctx, store, after) })
		equal(t, "a shared record while a writer wants it", []handbook.Record{before}, read(txCtx, t, tx, keysOf(before)))
	})
	must(t, "the writer", writer())
	wantStored(ctx, t, store, after)
}

func racingWritersLoseNothing(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	first := city(1, 1, "Sochi")
	race(ctx, t, store, func(ctx context.Context, tx ports.Tx) error {
		heads, err := lock(ctx, tx, keysOf(first))
		switch {
		case err != nil:
			return err
		case len(heads) == 0:
			return insertIn(ctx, tx, []handbook.Record{first})
		}
		return updateIn(ctx, tx, []handbook.Record{city(1, heads[0].Version+1, "Sochi")})
	})
	wantStored(ctx, t, store, city(1, racers, "Sochi"))
}
