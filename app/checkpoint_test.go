package app_test

import (
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

func TestManyInsertsShareOneCheckpointAndTheOffsetFollowsIt(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run(w.dimension(app.DimensionConfig{BatchSize: 1}))
		for id := range 5 {
			w.send(developer(id+1, "A", 1))
		}
		w.equal("inserts, checkpoints and offset", []int{len(w.onInsert.calls()), len(w.onSave.calls()), w.committed(developers)}, []int{5, 1, 1})
		w.pass(250 * time.Millisecond)
		w.equal("checkpoints and offset later", []int{len(w.onSave.calls()), w.committed(developers)}, []int{2, 5})
	})
}

func TestAfterAFailedCheckpointItsRowsAreInsertedAgain(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run(w.dimension(app.DimensionConfig{BatchSize: 1}))
		w.onSave.failFirst(1, errDown)
		w.send(developer(1, "A", 1))
		w.equal("offset", w.committed(developers), 0)
		w.pass(time.Second)
		w.equal("inserts and offset", []int{len(w.onInsert.calls()), w.committed(developers)}, []int{2, 1})
	})
}

func TestACheckpointNeverPassesWhatARestoreTookAway(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run(w.dimension(app.DimensionConfig{BatchSize: 1}))
		w.send(developer(1, "A", 1))
		w.pass(time.Second)
		bounds, err := w.broker.Bounds(w.Context(), developers)
		w.must(err)
		w.must(w.table.SavePositions(w.Context(), developerGroup, event.Positions{bounds[0].Partition: 0}))
		w.send(developer(2, "B", 1))
		w.equal("inserts, with both read again", len(w.onInsert.calls()), 4)
	})
}

func TestAnEmptyTableBehindItsGroupIsFilledThroughAWrapper(t *testing.T) {
	inWorld(t, func(w *world) {
		w.send(developer(1, "A", 1), developer(2, "B", 1))
		w.run(w.dimension(app.DimensionConfig{}))()

		w.table = memory.NewDimension[dimension.Developer]()
		wrapper := struct {
			ports.DimensionStore[dimension.Developer]
		}{w.table}
		stream := app.NewDimensionIngest("developer", w.broker, wrapper, jsoncodec.DecodeDeveloper, app.DimensionConfig{})
		status, err := stream.Status(w.Context())
		w.must(err)
		w.equal("lag", status.Topics[0].Lag.Offsets, int64(2))
		w.run(stream)
		w.must(stream.WaitCaughtUp(w.Context()))
		w.equal("developers", w.developerNames(), names{1: "A", 2: "B"})
	})
}
