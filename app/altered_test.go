package app_test

import (
	"strings"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

func withFloors(floors string) *dimension.Schema {
	return &dimension.Schema{
		Key: "BuildingId", Version: column.Parse("Int64"), Time: column.Parse("DateTime64(3)"),
		Columns: []dimension.Column{{Name: "Name", Type: column.Parse("String")}, {Name: "Floors", Type: column.Parse(floors)}},
	}
}

func TestEventsInHandAreDecodedAgainWhenTheColumnsChange(t *testing.T) {
	for name, c := range map[string]struct {
		flushAfter time.Duration
		floors     string
	}{
		"a check sees it first":                  {time.Minute, "300"},
		"the insert sees it first":               {time.Second, "3"},
		"the old columns would make it a letter": {time.Second, "300"},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				var logged strings.Builder
				table := memory.NewDeclared(withFloors("UInt8"))
				cfg := app.DimensionConfig{FlushAfter: c.flushAfter, VerifyEvery: -1, Logger: lines(&logged)}
				stream := app.NewDeclaredIngest("building", w.broker, table, jsoncodec.Declared{}.Decoder, cfg)
				w.broker.CreateTopic(buildings, 1)
				w.broker.CreateTopic(stream.DeadLetterTopic(), 1)
				stop := w.run(stream)
				w.send(building(1, 1, at(1), `,"Floors":`+c.floors))
				table.Alter(withFloors("UInt32"))
				w.pass(c.flushAfter)
				stop()

				w.equal("letters", w.letters(stream.DeadLetterTopic()), []string{})
				w.equal("errors logged", strings.Count(logged.String(), "level=ERROR"), 0)
				report, found := w.audit(stream.Verify)
				w.equal("rows", report.Rows, int64(1))
				w.equal("findings", found, findings{})
			})
		})
	}
}
