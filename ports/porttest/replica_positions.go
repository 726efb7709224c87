package porttest

import (
	"context"
	"maps"
	"slices"
	"testing"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

const (
	testGroup  = "porttest"
	otherGroup = "porttest-other"
)

func partition(index int32) event.Partition {
	return event.Partition{Topic: "cities", TopicID: uuid.UUID{1}, Index: index}
}

// nonZero drops the zeros, which mean the same as a missing partition.
func nonZero(positions event.Positions) event.Positions {
	positions = maps.Clone(positions)
	maps.DeleteFunc(positions, func(_ event.Partition, next int64) bool { return next == 0 })
	return positions
}

func setPositions(ctx context.Context, t *testing.T, store ports.ReplicaStore, group string, positions event.Positions) {
	t.Helper()
	commit(ctx, t, store, func(ctx context.Context, tx ports.Tx) {
		_, err := tx.LockPositions(ctx, group, slices.Collect(maps.Keys(positions)))
		must(t, "LockPositions", err)
		must(t, "SetPositions", tx.SetPositions(ctx, group, positions))
	})
}

func wantPositions(ctx context.Context, t *testing.T, store ports.Store, group string, want event.Positions) {
	t.Helper()
	got, err := store.Positions(ctx, group)
	must(t, "Positions", err)
	equal(t, "positions of "+group, want, nonZero(got))
	got, err = store.FurthestPositions(ctx, group)
	must(t, "FurthestPositions", err)
	equal(t, "furthest positions of "+group, want, nonZero(got))
}

func positionsAreKept(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	recreated := event.Partition{Topic: "cities", TopicID: uuid.UUID{2}}
	regions := event.Partition{Topic: "regions", TopicID: uuid.UUID{3}}
	wantPositions(ctx, t, store, testGroup, nil)

	setPositions(ctx, t, store, testGroup, event.Positions{partition(0): 10, partition(1): 20, regions: 1 << 40})
	setPositions(ctx, t, store, otherGroup, event.Positions{partition(0): 99})
	// A position may fall, when the broker has lost the log's tail.
	setPositions(ctx, t, store, testGroup, event.Positions{partition(1): 5})
	wantPositions(ctx, t, store, testGroup, event.Positions{partition(0): 10, partition(1): 5, regions: 1 << 40})
	wantPositions(ctx, t, store, otherGroup, event.Positions{partition(0): 99})

	commit(ctx, t, store, func(ctx context.Context, tx ports.Tx) {
		got, err := tx.LockPositions(ctx, testGroup, []event.Partition{partition(1), recreated, partition(7), partition(1)})
		must(t, "LockPositions", err)
		equal(t, "LockPositions", event.Positions{partition(1): 5}, nonZero(got))
	})
}

func lockedPositionsLoseNothing(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	setPositions(ctx, t, store, testGroup, event.Positions{partition(0): 1})
	race(ctx, t, store, func(ctx context.Context, tx ports.Tx) error {
		positions, err := tx.LockPositions(ctx, testGroup, []event.Partition{partition(0)})
		if err != nil {
			return err
		}
		return tx.SetPositions(ctx, testGroup, event.Positions{partition(0): positions[partition(0)] + 1})
	})
	wantPositions(ctx, t, store, testGroup, event.Positions{partition(0): 1 + racers})
}
