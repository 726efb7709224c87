package app_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

const buildings = "pin.chessboard.building-upserted.v1"

// declared returns the stream of a table that keeps seconds, and whose Label has a computed DEFAULT.
func (w *world) declared(codec jsoncodec.Declared) (*app.Stream[dimension.Record], *memory.Dimension[dimension.Record]) {
	text := column.Parse("String")
	table := memory.NewDeclared(&dimension.Schema{
		Key: "BuildingId", Version: column.Parse("Int64"), Time: column.Parse("DateTime64(0)"),
		Columns: []dimension.Column{{Name: "Name", Type: text}, {Name: "Label", Type: text, Computed: 1}},
	})
	stream := app.NewDeclaredIngest("building", w.broker, table, codec.Decoder, app.DimensionConfig{BatchSize: 1})
	w.broker.CreateTopic(buildings, 1)
	w.broker.CreateTopic(stream.DeadLetterTopic(), 1)
	return stream, table
}

func building(id int, version int64, createdAt, more string) event.Message {
	return message(buildings, fmt.Sprintf(`{"Id":%q,"Name":"Tower","Version":%d%s}`, guid(id), version, more), "CreatedAt", createdAt)
}

func TestADeclaredDimensionIsComparedAsItsTableStoresIt(t *testing.T) {
	inWorld(t, func(w *world) {
		stream, table := w.declared(jsoncodec.Declared{})
		w.send(building(1, 1, "1999-01-01T00:00:00.75Z", ""), building(2, 1, at(1), `,"Label":"Given"`))
		w.run(stream)()
		report, _ := w.audit(stream.Verify)
		w.equal("report", report, app.Report{Events: 2, Rows: 2})

		rows, err := table.Latest(w.Context(), guid(1), guid(2))
		w.must(err)
		rows[0].Cells = rows[1].Cells // A Label where the event gave none.
		w.must(table.Insert(w.Context(), rows[:1]))
		_, found := w.audit(stream.Rebuild)
		w.equal("findings", found, findings{audit.Different: {"building " + guid(1).String()}})
		_, found = w.audit(stream.Verify)
		w.equal("findings afterwards", found, findings{})
	})
}

func TestARepairOfACoarseTableIsLaterByAWholeTick(t *testing.T) {
	inWorld(t, func(w *world) {
		stream, table := w.declared(jsoncodec.Declared{})
		w.send(building(1, 7, at(20), ""), building(1, 8, at(10), ""))
		w.run(stream)()
		w.audit(stream.Rebuild)
		rows, err := table.Latest(w.Context(), guid(1))
		w.must(err)
		w.equal("stamp", rows[0].Stamp(), dimension.Stamp{SourceVersion: 8, UpsertedAt: time.Unix(21, 0)})
	})
}

func TestADeclaredDimensionWaitsWhileItsFieldsNameNoColumn(t *testing.T) {
	inWorld(t, func(w *world) {
		stream, _ := w.declared(jsoncodec.Declared{Mapping: jsoncodec.Mapping{Fields: map[string]string{"Price": "$.Cost"}}})
		w.send(building(1, 1, at(1), ""))
		w.run(stream)
		w.pass(time.Hour)
		w.equal("letters", w.letters(stream.DeadLetterTopic()), []string{})
		_, err := stream.Verify(w.Context(), nil)
		w.contains("error", fmt.Sprint(err), "Price")
	})
}
