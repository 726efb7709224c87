package clickhouse_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/ports"
)

// checked is what a round finds of one dimension.
type checked struct {
	Rows, Position, Census int64
	Skips                  []ledger.Range
}

var checkedPartition = event.Partition{Topic: "shared"}

func check(ctx context.Context, t *testing.T, table *developers, group string) checked {
	t.Helper()
	must(t, table.CheckShape(ctx))
	rows, err := table.Count(ctx)
	must(t, err)
	positions, err := table.Positions(ctx, group)
	must(t, err)
	census, err := table.Entries(ctx, group, ledger.Census)
	must(t, err)
	skips, err := table.Extents(ctx, group, ledger.RangesFrom(event.Positions{checkedPartition: 0}), ledger.Skip)
	must(t, err)
	return checked{rows, positions[checkedPartition], ledger.Entities(census), skips}
}

func TestEachDimensionGetsItsOwnAnswersFromARound(t *testing.T) {
	server := newDatabase(t)
	tables := map[string]*developers{}
	want := map[string]checked{}
	for n := range int64(3) {
		name := fmt.Sprint("dim_", n)
		table, err := clickhouse.NewDevelopersIn(server.DB, name)
		must(t, err)
		must(t, table.Migrate(t.Context()))
		must(t, table.Insert(t.Context(), newDevelopers(int(n+1))))
		must(t, table.SavePositions(t.Context(), name, event.Positions{checkedPartition: 10 + n}))
		skip := ledger.Entry{Key: ledger.Key{Kind: ledger.Skip, Origin: event.Origin{Topic: "shared", Offset: 20 + n}}}
		must(t, table.Record(t.Context(), name, []ledger.Entry{ledger.CountEntities(30 + n), skip}))
		tables[name] = table
		want[name] = checked{n + 1, 10 + n, 30 + n, []ledger.Range{{Topic: "shared", First: 20 + n, Last: 20 + n}}}
	}
	wantRound := func(round context.Context) {
		t.Helper()
		for name, table := range tables {
			if diff := cmp.Diff(want[name], check(round, t, table, name)); diff != "" {
				t.Errorf("%s (-want +got):\n%s", name, diff)
			}
		}
	}
	wantRound(ports.WithRound(t.Context(), time.Now()))
	second := ports.WithRound(t.Context(), time.Now())
	wantRound(second)

	// The same round asks the server nothing more, and the next sees what has changed.
	server.sql("TRUNCATE TABLE $db.dim_0")
	server.sql("DROP TABLE $db.dim_1")
	wantRound(second)
	third := ports.WithRound(t.Context(), time.Now())
	wantError(t, tables["dim_1"].CheckShape(third), "dim_1")
	delete(tables, "dim_1")
	emptied := want["dim_0"]
	emptied.Rows = 0
	want["dim_0"] = emptied
	wantRound(third)
}
