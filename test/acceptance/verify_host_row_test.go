package acceptance

import (
	"log/slog"
	"math"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

// tour is a host's row that JSON describes badly.
type tour struct {
	ID            uuid.UUID
	Length        time.Duration
	Guide         string `json:"-"`
	Scratch       string `ch:"-"`
	Rating, Slope float64
	Note          *string
	StartsAt      time.Time
	SourceVersion int64
	UpsertedAt    time.Time
}

func (r tour) Key() dimension.Key { return r.ID }

func (r tour) Stamp() dimension.Stamp {
	return dimension.Stamp{UpsertedAt: r.UpsertedAt, SourceVersion: r.SourceVersion}
}

const tourDDL = `(
	ID UUID, Length Int64, Guide String, Rating Float64, Slope Float64, Note Nullable(String),
	StartsAt DateTime64(9, 'Asia/Tokyo'), SourceVersion Int64, UpsertedAt DateTime64(9, 'UTC')
) ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY ID`

func TestVerifyOfAHostsRowCoversExactlyTheStoredColumns(t *testing.T) {
	server := stacktest.ClickHouse(t)
	t.Parallel()
	s, ctx := &site{T: t, name: stacktest.Name(t), stats: server}, t.Context()
	db, err := clickhouse.Open(server.DSN(s.name), clickhouse.Config{})
	must(t, err)
	defer db.Close()
	table, err := clickhouse.NewTable[tour](db, clickhouse.TableSpec{Name: "dim_tour", KeyColumn: "ID", DDL: tourDDL})
	must(t, err)
	must(t, table.Migrate(ctx))

	at := time.Date(2025, 1, 2, 3, 4, 5, 6, time.FixedZone("", 3*60*60))
	row := tour{
		ID: uuid.New(), Length: time.Hour, Guide: "Anna", Scratch: "never stored",
		Rating: math.NaN(), Slope: math.Copysign(0, -1), StartsAt: at, SourceVersion: 1, UpsertedAt: at,
	}
	broker := memory.NewBroker()
	broker.CreateTopic("tours", 1)
	broker.CreateTopic("letters", 1)
	for _, err := range broker.Publish(ctx, []event.Message{{Topic: "tours", Value: []byte("{}")}}) {
		must(t, err)
	}
	bounds, err := broker.Bounds(ctx, "tours")
	must(t, err)
	must(t, table.Insert(ctx, []tour{row}))
	must(t, table.SavePositions(ctx, "group", event.Positions{bounds[0].Partition: 1}))
	stream := app.NewDimensionIngest("tour", broker, table,
		func(event.Message) (tour, event.Metadata, error) { return row, event.Metadata{}, nil },
		app.DimensionConfig{Group: "group", Topic: "tours", DeadLetterTopic: "letters", Logger: slog.New(slog.DiscardHandler)})

	for change, drift := range map[string]int64{
		"Guide = Guide": 0, "Slope = 0": 0, "Rating = -nan": 0,
		"Length = 1": 1, "Guide = ''": 1, "Rating = 0": 1, "Slope = nan": 1, "Note = ''": 1,
		"StartsAt = addNanoseconds(StartsAt, 1)": 1,
	} {
		s.clickHouse("ALTER TABLE {db}.dim_tour UPDATE " + change + " WHERE true SETTINGS mutations_sync = 1")
		found, err := stream.Verify(ctx, nil)
		must(t, err)
		equal(t, "drift after "+change, found.Drift(), drift)
		mended, err := stream.Rebuild(ctx, nil)
		must(t, err)
		equal(t, "rows mended after "+change, mended.RepairedRows, drift)
	}
}
