package app_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/project"
)

func TestPreflightForecastsNamesAndRefusalsAndChangesNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		w.addProject(1, 7, "Kazan")
		w.addProject(2, 8, "Omsk")
		w.addProject(3, 9, "Perm")
		w.send(city(8, "Omsk II", 2), city(8, "Omsk", 1), city(9, "Old", 1), city(9, "Perm", 2))
		w.broker.AddForeignMember(handbookGroup, "rdkafka")

		got, err := w.handbook(titled).Preflight(w.Context(), nil)
		w.must(err)
		w.equal("names", got.Names, project.Forecast{Projects: 3, Renamed: 1, Example: guid(2)})
		w.equal("refusals", got.Refusals, []error{definition.ErrForeignMember})
		w.equal("recorded", got.Recorded, false)
		w.equal("transactions", len(w.onCommit.calls()), 0)
		w.must(w.handbook(plain).CheckDefinition(w.Context()))
	})
}

// inherited returns the stream of a table in which another consumer has filled Owner.
func (w *world) inherited(ownerType string, codec jsoncodec.Declared) *app.Stream[dimension.Record] {
	text := column.Parse("String")
	owner := column.Parse(ownerType)
	table := memory.NewDeclared(&dimension.Schema{
		Key: "BuildingId", Version: column.Parse("Int64"), Time: column.Parse("DateTime64(0)"),
		Columns: []dimension.Column{{Name: "Name", Type: text}, {Name: "Owner", Type: owner}},
	})
	row := dimension.Record{ID: guid(1), UpsertedAt: time.Unix(0, 0)}
	row.Cells, _ = text.AppendText(row.Cells, "Tower")
	row.Cells, _ = owner.AppendText(row.Cells, "Parent")
	w.must(table.Insert(w.Context(), []dimension.Record{row}))
	stream := app.NewDeclaredIngest("building", w.broker, table, codec.Decoder, app.DimensionConfig{BatchSize: 1, Format: codec.Definition()})
	w.broker.CreateTopic(buildings, 1)
	w.broker.CreateTopic(stream.DeadLetterTopic(), 1)
	return stream
}

func unfilled(err error) []string {
	if refusal, ok := errors.AsType[*definition.UnfilledColumns](err); ok {
		return refusal.Columns
	}
	return nil
}

func TestAColumnThatNoEventFillsIsNotWiped(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.inherited("Nullable(String)", jsoncodec.Declared{})
		w.send(building(1, 1, at(1), ""))
		check, err := stream.Preflight(w.Context(), nil)
		w.must(err)
		w.equal("the columns of Preflight", unfilled(errors.Join(check.Refusals...)), []string{"Owner"})
		_, err = stream.Rebuild(w.Context(), nil)
		w.equal("the columns of Rebuild", unfilled(err), []string{"Owner"})

		w.run(stream)
		w.pass(time.Hour)
		w.equal("the columns of Run", unfilled(stream.Refusal()), []string{"Owner"})
		w.equal("members", w.members(stream.Group()), 0)

		w.send(building(2, 1, at(1), `,"Owner":"Given"`))
		w.must(stream.WaitCaughtUp(w.Context()))
	})
}

func TestNoneAcceptsThatAColumnGetsItsDefault(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.inherited("Nullable(String)", jsoncodec.Declared{Mapping: jsoncodec.Mapping{Fields: map[string]string{"Owner": definition.None}}})
		w.send(building(1, 1, at(1), ""))
		w.run(stream)
		w.equal("refusal", stream.Refusal(), nil)
		w.equal("members", w.members(stream.Group()), 1)
	})
}

func TestATableThatNoEventFitsIsNotTakenOver(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.inherited("String", jsoncodec.Declared{})
		w.send(building(1, 1, at(1), ""))
		w.run(stream)
		w.contains("refusal", fmt.Sprint(stream.Refusal()), `no event on the topic fits it; the first fails with "Owner `)
		w.equal("letters", w.letters(stream.DeadLetterTopic()), []string{})
	})
}

func TestACorrectionIsNotWrittenToATableWhoseColumnsAreUnchecked(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.inherited("Nullable(String)", jsoncodec.Declared{})
		_, err := stream.ReplayCorrected(w.Context(), []event.Message{building(1, 1, at(1), "")}, app.ReplayOptions{})
		w.contains("error", fmt.Sprint(err), "no event yet to hold its columns against")
	})
}
