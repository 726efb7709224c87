package app_test

import (
	"context"
	"log/slog"
	"maps"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// positionedTable is a faultyTable that keeps positions.
type positionedTable struct {
	faultyTable
	onSave fault[event.Positions]

	mu        sync.Mutex
	positions event.Positions // nil until it is migrated
}

func (t *positionedTable) Positions(context.Context, string) (event.Positions, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return maps.Clone(t.positions), when(t.positions == nil, ports.ErrNotMigrated)
}

func (t *positionedTable) SavePositions(_ context.Context, _ string, positions event.Positions) error {
	if err := t.onSave.hit(positions); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.Copy(t.positions, positions)
	return nil
}

func (t *positionedTable) reset() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.positions = event.Positions{}
}

func (w *world) runPositioned(positions event.Positions, log *slog.Logger) *positionedTable {
	table := &positionedTable{faultyTable: faultyTable{w.table, &w.faults}, positions: positions}
	cfg := app.DimensionConfig{BatchSize: 1, Observer: w.observer, Logger: log}
	w.run(app.NewDimensionIngest("developer", faultyBroker{w.broker, &w.faults}, table, jsoncodec.DecodeDeveloper, cfg))
	return table
}

func TestManyInsertsShareOneCheckpointAndTheOffsetFollowsIt(t *testing.T) {
	inWorld(t, func(w *world) {
		table := w.runPositioned(event.Positions{}, nil)
		for id := range 5 {
			w.send(developer(id+1, "A", 1))
		}
		w.equal("inserts, checkpoints and offset", []int{len(w.onInsert.calls()), len(table.onSave.calls()), w.committed(developers)}, []int{5, 1, 1})
		w.pass(250 * time.Millisecond)
		w.equal("checkpoints and offset later", []int{len(table.onSave.calls()), w.committed(developers)}, []int{2, 5})
	})
}

func TestAfterAFailedCheckpointItsRowsAreInsertedAgain(t *testing.T) {
	inWorld(t, func(w *world) {
		table := w.runPositioned(event.Positions{}, nil)
		table.onSave.failFirst(1, errDown)
		w.send(developer(1, "A", 1))
		w.equal("offset", w.committed(developers), 0)
		w.pass(time.Second)
		w.equal("inserts and offset", []int{len(w.onInsert.calls()), w.committed(developers)}, []int{2, 1})
	})
}

func TestACheckpointNeverPassesWhatARestoreTookAway(t *testing.T) {
	inWorld(t, func(w *world) {
		table := w.runPositioned(event.Positions{}, nil)
		w.send(developer(1, "A", 1))
		w.pass(time.Second)
		table.reset()
		w.send(developer(2, "B", 1))
		w.equal("inserts, with both read again", len(w.onInsert.calls()), 4)
	})
}

func TestADimensionThatIsNotMigratedGoesOnWithAWarning(t *testing.T) {
	inWorld(t, func(w *world) {
		var logged strings.Builder
		table := w.runPositioned(nil, lines(&logged))
		w.send(developer(1, "A", 1))
		w.pass(time.Minute)
		w.equal("offset", w.committed(developers), 1)
		w.equal("warnings", strings.Count(logged.String(), "keeps no positions yet"), 1)

		table.reset()
		w.pass(time.Minute)
		w.equal("inserts, with the topic read again", len(w.onInsert.calls()), 2)
	})
}
