package app_test

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

func TestADimensionIsFlushedAtAThousandRecordsRead(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run(w.dimension(app.DimensionConfig{}))
		w.send(slices.Repeat([]event.Message{developer(1, "A", 1)}, 999)...)
		w.equal("offset at 999", w.committed(developers), 0)
		w.send(developer(2, " ", 1), developer(3, "C", 1))
		w.equal("offset at 1001", w.committed(developers), 1000)
		w.equal("developers", w.developerNames(), names{1: "A"})
	})
}

func TestADimensionIsFlushedFiveSecondsAfterItsFirstRecord(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run(w.dimension(app.DimensionConfig{}))
		w.pass(3 * time.Second)
		w.send(developer(1, "A", 1))
		w.pass(5*time.Second - 1)
		w.send(developer(2, "B", 1))
		w.equal("inserts just before", len(w.onInsert.calls()), 0)
		w.pass(1)
		w.equal("developers", w.developerNames(), names{1: "A", 2: "B"})
		w.pass(time.Minute)
		w.equal("inserts", len(w.onInsert.calls()), 1)
	})
}

func TestAHigherVersionIsStoredWithTheFirstTimeThatWins(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run(w.dimension(app.DimensionConfig{BatchSize: 5}))
		w.send(
			sentAt(developer(1, "Later", 1), 20), sentAt(developer(1, "Earlier", 9), 10),
			sentAt(developer(2, "Low", 1), 10), sentAt(developer(2, "High", 3), 10), sentAt(developer(2, "Middle", 2), 10),
		)
		w.equal("inserts", w.onInsert.calls(), [][]dimension.Developer{{
			{ID: guid(1), Name: "Earlier", Status: dimension.Published, SourceVersion: 9, UpsertedAt: time.Unix(20, 1)},
			{ID: guid(2), Name: "High", Status: dimension.Published, SourceVersion: 3, UpsertedAt: time.Unix(10, 1)},
		}})
	})
}

func TestADimensionsOffsetFollowsTheAcknowledgedInsert(t *testing.T) {
	inWorld(t, func(w *world) {
		w.onInsert.failFirst(3, errDown)
		w.run(w.dimension(app.DimensionConfig{}))
		w.send(developer(1, "A", 1))
		w.pass(11 * time.Second)
		w.equal("offset in the outage", w.committed(developers), 0)
		w.pass(time.Second)
		w.equal("waits", w.onInsert.gaps(), []float64{1, 2, 4})
		w.equal("offset", w.committed(developers), 1)
		w.equal("outcomes", w.tally(), event.Tally{Applied: 1})
	})
}

func TestARefusedRowIsDeadLetteredAloneAndItsPredecessorStored(t *testing.T) {
	inWorld(t, func(w *world) {
		w.refuseBad()
		w.run(w.dimension(app.DimensionConfig{BatchSize: 5}))
		w.send(developer(1, "A", 1), developer(2, "B", 1), developer(2, "Bad", 2), developer(3, "C", 1), developer(4, "Bad", 1))
		w.equal("developers", w.developerNames(), names{1: "A", 2: "B", 3: "C"})
		w.equal("letters", w.letters(developerLetters), []string{"2 STORE_REFUSED", "4 STORE_REFUSED"})
		w.equal("outcomes", w.tally(), event.Tally{Applied: 3, Dead: 2})
		w.equal("offset", w.committed(developers), 5)
	})
}

func TestAnOutageWhileIsolatingARefusalBlamesNoSoundRow(t *testing.T) {
	inWorld(t, func(w *world) {
		w.onInsert.set(func(rows []dimension.Developer) error {
			if rows[0].Name == "Bad" {
				return errRefused
			}
			return errDown
		})
		w.run(w.dimension(app.DimensionConfig{BatchSize: 2}))
		w.send(developer(1, "Bad", 1), developer(2, "B", 1))
		w.onInsert.heal()
		w.refuseBad()
		w.pass(time.Minute)
		w.equal("developers", w.developerNames(), names{2: "B"})
		w.equal("letters", w.letters(developerLetters), []string{"0 STORE_REFUSED"})
	})
}

func TestAnEventTimeFarInTheFutureIsADefect(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run(w.dimension(app.DimensionConfig{BatchSize: 2}))
		horizon := time.Now().Add(24 * time.Hour).Unix()
		w.send(developer(1, "A", horizon), developer(2, "B", horizon+1))
		w.equal("developers", w.developerNames(), names{1: "A"})
		w.equal("letters", w.letters(developerLetters), []string{"1 INVALID_FIELD"})
	})
}

func TestAnUnknownStatusIsStoredAsSentCountedAndReadAsHidden(t *testing.T) {
	inWorld(t, func(w *world) {
		m := developer(1, "A", 1)
		m.Value = bytes.Replace(m.Value, []byte("Published"), []byte("Suspended"), 1)
		w.run(w.dimension(app.DimensionConfig{BatchSize: 2}))
		w.send(m, developer(2, "B", 1))
		w.equal("stored status", w.onInsert.calls()[0][0].Status, dimension.Status("Suspended"))
		w.equal("unknown enums", w.observer.StoredCalls()[0].Report.Kinds["developer"].UnknownEnums, 1)

		labels, err := app.NewDeveloperReader(w.table).Labels(w.Context(), guid(1), guid(3))
		w.must(err)
		w.equal("labels", labels, map[dimension.Key]dimension.Label{guid(1): {Name: "A", Status: dimension.Hidden}})
	})
}

type unreadableTable struct {
	ports.DimensionStore[dimension.Developer]
}

func (unreadableTable) Latest(context.Context, ...dimension.Key) ([]dimension.Developer, error) {
	return nil, errDown
}

func TestTheReaderTellsAnOutageFromAMissingDeveloper(t *testing.T) {
	inWorld(t, func(w *world) {
		exists, err := app.NewDeveloperReader(w.table).Exists(w.Context(), guid(1))
		w.must(err)
		w.equal("exists", exists, false)

		reader := app.NewDeveloperReader(unreadableTable{w.table})
		_, err = reader.Exists(w.Context(), guid(1))
		w.equal("error of Exists", err, errDown)
		_, err = reader.Labels(w.Context(), guid(1))
		w.equal("error of Labels", err, errDown)
	})
}

func TestADimensionWithNoNameIsRefused(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := app.NewDimensionIngest(" ", w.broker, w.table, jsoncodec.DecodeDeveloper, app.DimensionConfig{Observer: w.observer})
		_, verifyErr := stream.Verify(w.Context(), nil)
		_, sampleErr := app.NewDimensionSampler("", w.broker, jsoncodec.DecodeDeveloper, app.DimensionConfig{}).Sample(w.Context(), 1)
		for _, err := range []error{stream.Run(w.Context()), stream.WaitCaughtUp(w.Context()), verifyErr, sampleErr} {
			w.contains("error", fmt.Sprint(err), "a dimension needs a name")
		}
		w.equal("streams announced", len(w.observer.StartedCalls()), 0)
	})
}

func TestAReplayWithARefusalDoesNotTakeItsOwnInsertForANewerRow(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.dimension(app.DimensionConfig{BatchSize: 5})
		w.onInsert.fail(errRefused)
		w.send(developer(1, "A", 1), developer(2, "Bad", 1))
		w.run(stream)()
		w.refuseInAView("Bad")
		w.equal("outcomes", w.replay(stream, app.ReplayOptions{}).Tally, event.Tally{Applied: 1, Dead: 1})
	})
}

func TestAHigherVersionWinsOverARowThatAnotherProcessHasJustWritten(t *testing.T) {
	inWorld(t, func(w *world) {
		table := w.mergingTable(0)
		w.run(table.stream(w, app.DimensionConfig{BatchSize: 1}))
		w.send(sentAt(developer(1, "Poisoned", 999), 30))
		repair := dimension.Developer{ID: guid(1), Name: "Repaired", SourceVersion: 3, UpsertedAt: time.Unix(31, 0)}
		w.must(table.Insert(w.Context(), []dimension.Developer{repair}))
		w.send(sentAt(developer(1, "Next", 4), 4))
		w.equal("rows after a merge", table.merged, names{1: "Next"})
	})
}
