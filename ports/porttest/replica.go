package porttest

import (
	"context"
	"slices"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// ReplicaStore checks a ports.ReplicaStore and its ports.Tx, except for the
// projects and the outbox, which have suites of their own.
func ReplicaStore(t *testing.T, open func(t *testing.T) ports.ReplicaStore) {
	t.Helper()
	run(t, open, slices.Concat(storeRules[ports.ReplicaStore](), []rule[ports.ReplicaStore]{
		{"every field of every kind is kept", fieldsAreKept},
		{"an update overwrites and clears every field", updateOverwrites},
		{"each write of a record moves its SyncedAt", writesAreDated},
		{"a region version is exact from year 1 to 9999", regionVersionIsExact},
		{"reads are in key order without repeats or absentees", readsAreOrdered},
		{"empty arguments are harmless", emptyArgumentsAreHarmless},
		{"Scan gives every record in id order", scanGivesEveryRecord},
		{"inserting what exists is a conflict", insertConflicts},
		{"updating what is missing or newer is a conflict", updateConflicts},
		{"only an unguarded write lowers a version", unguardedWriteLowersVersion},

		{"a failed transaction leaves nothing", failureLeavesNothing},
		{"a cancelled transaction leaves nothing", cancellationLeavesNothing},
		{"a failed attempt undoes only itself", attemptUndoesItself},
		{"only a transaction sees its uncommitted writes", uncommittedIsPrivate},
		{"a view is one snapshot", viewIsOneSnapshot},
		{"a reference holds off a writer", referenceHoldsOffWriter},
		{"racing writers lose no update", racingWritersLoseNothing},

		{"the inbox takes a mark that it has", markMayComeAgain},
		{"the marks of large batches are found until they expire", marksOfLargeBatchesAreFoundUntilTheyExpire},
		{"only old marks expire and in steps", marksExpireInSteps},
		{"positions are kept by group and topic id and partition", positionsAreKept},
		{"locked positions lose no update", lockedPositionsLoseNothing},

		{"ReadNames answers only for the usual save", namesOfTheUsualSave},
	}))
}

func city(id, version int64, name string) handbook.Record {
	return handbook.Record{Kind: handbook.City, ID: id, Version: version, Name: name}
}

func keysOf(records ...handbook.Record) []handbook.Key {
	keys := make([]handbook.Key, len(records))
	for i, record := range records {
		keys[i] = record.Key()
	}
	return keys
}

func headsOf(records ...handbook.Record) []handbook.Head {
	heads := make([]handbook.Head, len(records))
	for i, record := range records {
		heads[i] = record.Head()
	}
	return heads
}

func insertIn(ctx context.Context, tx ports.Tx, records []handbook.Record) error {
	return tx.Write(ctx, records, nil, handbook.Newer)
}

func updateIn(ctx context.Context, tx ports.Tx, records []handbook.Record) error {
	return tx.Write(ctx, nil, records, handbook.NotOlder)
}

// lock locks keys whatever their versions, and waits for as long as the store allows.
func lock(ctx context.Context, tx ports.Tx, keys []handbook.Key) ([]handbook.Head, error) {
	if err := tx.LimitLockWaits(ctx, timeout); err != nil {
		return nil, err
	}
	ceilings := handbook.Ceilings{}
	for _, key := range keys {
		ceilings[key] = handbook.NoCeiling
	}
	return tx.Lock(ctx, ceilings)
}

func insert(ctx context.Context, t *testing.T, store ports.ReplicaStore, records ...handbook.Record) {
	t.Helper()
	commit(ctx, t, store, func(ctx context.Context, tx ports.Tx) { must(t, "Insert", insertIn(ctx, tx, records)) })
}

func overwrite(ctx context.Context, store ports.ReplicaStore, records ...handbook.Record) error {
	return store.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error {
		if _, err := lock(ctx, tx, keysOf(records...)); err != nil {
			return err
		}
		return updateIn(ctx, tx, records)
	})
}

func read(ctx context.Context, t *testing.T, tx ports.Tx, keys []handbook.Key) []handbook.Record {
	t.Helper()
	records, err := tx.Read(ctx, keys)
	must(t, "Read", err)
	return records
}

// wantStored checks that the store holds these records, in key order, and no other.
func wantStored(ctx context.Context, t *testing.T, store ports.ReplicaStore, want ...handbook.Record) {
	t.Helper()
	var got []handbook.Record
	for _, kind := range handbook.Kinds() {
		before := len(got)
		must(t, "Scan", store.Scan(ctx, kind, func(page []handbook.Record) error {
			got = append(got, page...)
			return nil
		}))
		count, err := store.Count(ctx, kind)
		must(t, "Count", err)
		equal(t, "Count of "+kind.String()+", against Scan", int64(len(got)-before), count)
	}
	equal(t, "stored records", want, got)
}
