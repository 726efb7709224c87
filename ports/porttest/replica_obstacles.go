package porttest

import (
	"context"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// ObstacleFixture is an empty replica under test, whose cities have a constraint against the Name "Bad".
type ObstacleFixture struct {
	Store ports.ReplicaStore
	// Hold locks a city as a user's open transaction does, until release is called.
	Hold func(city handbook.Key) (release func())
}

// ReplicaObstacles checks what a ports.Tx does with a row that is refused, or held.
func ReplicaObstacles(t *testing.T, open func(t *testing.T) ObstacleFixture) {
	t.Helper()
	run(t, open, []rule[ObstacleFixture]{
		{"Write refuses a row as a defect", writeRefuses},
		{"Screen names the snapshots before the first that passes and writes none", screenNamesRefusedSnapshots},
		{"Lock gives up on a held row but only reads one above its ceiling", lockGivesUp},
	})
}

func writeRefuses(ctx context.Context, t *testing.T, f ObstacleFixture) {
	insert(ctx, t, f.Store, city(1, 1, "Sochi"))
	wantDefect(t, "Write of an update", overwrite(ctx, f.Store, city(1, 2, refusedName)))
	wantDefect(t, "Write of an insert", f.Store.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error {
		return insertIn(ctx, tx, []handbook.Record{city(2, 1, "Omsk"), city(3, 1, refusedName)})
	}))
	wantStored(ctx, t, f.Store, city(1, 1, "Sochi"))
}

func screenNamesRefusedSnapshots(ctx context.Context, t *testing.T, f ObstacleFixture) {
	stored := city(1, 5, "Sochi")
	insert(ctx, t, f.Store, stored)
	commit(ctx, t, f.Store, func(ctx context.Context, tx ports.Tx) {
		_, err := lock(ctx, tx, keysOf(stored))
		must(t, "Lock", err)
		refusals, err := tx.Screen(ctx, []ports.Choice{
			{Snapshots: []handbook.Record{city(2, 1, "Omsk")}},
			{Stored: true, Snapshots: []handbook.Record{city(1, 9, refusedName), city(1, 1, "Lower"), city(1, 7, refusedName)}},
		})
		must(t, "Screen", err)
		if len(refusals) != 1 || refusals[0].Choice != 1 || refusals[0].Snapshot != 0 {
			t.Fatalf("Screen gave %+v, want the first snapshot of the second choice", refusals)
		}
		wantDefect(t, "Screen", refusals[0].Err)
	})
	wantStored(ctx, t, f.Store, stored)
}

func lockGivesUp(ctx context.Context, t *testing.T, f ObstacleFixture) {
	held := city(1, 5, "Sochi")
	insert(ctx, t, f.Store, held)
	lockUpTo := func(ceiling int64) error {
		return f.Store.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error {
			must(t, "LimitLockWaits", tx.LimitLockWaits(ctx, grace))
			heads, err := tx.Lock(ctx, handbook.Ceilings{held.Key(): ceiling})
			if err == nil {
				equal(t, "Lock", headsOf(held), heads)
			}
			return err
		})
	}
	release := f.Hold(held.Key())
	must(t, "Lock below the stored version", lockUpTo(4))
	wantError(t, "Lock at the stored version", lockUpTo(5), ports.ErrLockWait)
	release()
	must(t, "Lock once the row is free", lockUpTo(5))
}
