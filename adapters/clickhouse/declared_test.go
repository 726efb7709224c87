package clickhouse_test

import (
	"testing"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

func TestDefaultsAreFilledAndVerified(t *testing.T) {
	d := declare(t, `N UInt8, Fixed Nullable(String) DEFAULT 'why?', Twice UInt16 DEFAULT N * 2, Seen DateTime64(9) DEFAULT now64(9),
		Token UUID DEFAULT generateUUIDv4(), Rooms Map(String, UInt8), Made UInt16 MATERIALIZED N + 1, Odd Tuple(UInt8) ALIAS tuple(N)`)
	d.consume(
		snapshot(1, 1, `"N":1`), snapshot(2, 1, `"N":2,"Fixed":null,"Twice":4,"Made":9`), snapshot(3, 1, `"N":3,"Twice":7,"Seen":"2024-01-01"`),
		snapshot(4, 1, `"N":4,"Rooms":{"b":1,"a":2}`),
	)
	d.want("SELECT groupArray((Fixed, Twice, Made, Seen > '2025-01-01')) FROM (SELECT * FROM $db.dim_latest ORDER BY N)",
		"[('why?',2,2,1),(NULL,4,3,1),('why?',7,4,0),('why?',8,5,1)]")
	d.sql("INSERT INTO $db.dim SELECT * REPLACE (mapSort(Rooms) AS Rooms) FROM $db.dim")
	d.wantDrift(0)

	d.sql(`INSERT INTO $db.dim SELECT * REPLACE (
		if(N = 1, 3, Twice) AS Twice, if(N = 2, 'why?', Fixed) AS Fixed, if(N = 3, now64(9), Seen) AS Seen) FROM $db.dim FINAL`)
	d.wantDrift(3)
	d.rebuild()
	d.wantDrift(0)
}

func TestLatestTellsWhichColumnsHoldTheirDefault(t *testing.T) {
	d := declare(t, "N UInt8, Twice UInt16 DEFAULT N * 2")
	d.consume(snapshot(1, 1, `"N":1`), snapshot(2, 1, `"N":1,"Twice":3`))
	for n, wantSame := range map[int]bool{1: true, 2: false} {
		decoded, _, err := d.decoder()(snapshot(n, 1, `"N":1`))
		must(t, err)
		stored, err := d.table.Latest(t.Context(), decoded.ID)
		must(t, err)
		omitted := d.table.Omitted(&decoded)
		if same := d.table.Digest(&stored[0], omitted) == d.table.Digest(&decoded, omitted); same != wantSame {
			t.Errorf("row %d has the digest of an event that omits the column: %t, want %t", n, same, wantSame)
		}
	}
}

func TestADefaultThatFailsIsADefectAndStopsNoRead(t *testing.T) {
	d := declare(t, "N UInt8, Share UInt8 DEFAULT intDiv(100, N)")
	d.consume(snapshot(1, 1, `"N":0,"Share":1`), snapshot(2, 1, `"N":2`))
	d.wantDrift(0)
	row, _, err := d.decoder()(snapshot(3, 1, `"N":0`))
	must(t, err)
	if err := d.table.Insert(t.Context(), []dimension.Record{row}); !isRefusal(err) {
		t.Errorf("the insert gave %v, want a refusal", err)
	}
	d.wantScreened([]dimension.Record{row}, 0)
}

func TestAHigherVersionIsRepairedAtTheRowsOwnTime(t *testing.T) {
	d := declare(t, "Name String")
	late := snapshot(1, 1, `"Name":"old"`)
	late.Headers[0].Value = []byte("2024-05-06T07:08:10.0005Z")
	d.consume(snapshot(1, 2, `"Name":"new"`), late)
	d.wantDrift(1)
	d.rebuild()
	d.sql("OPTIMIZE TABLE $db.dim FINAL")
	d.want("SELECT Name, UpsertedAt FROM $db.dim", "new\t2024-05-06 07:08:10.000")
	d.wantDrift(0)
}

func TestADeclaredTableThatDoesNotFitIsNamed(t *testing.T) {
	d, ctx := declare(t, "N Int64"), t.Context()
	d.consume(snapshot(1, 1, `"N":1`))
	d.create("N Int64")
	if positions, err := d.table.Positions(ctx, "group"); err != nil || len(positions) > 0 {
		t.Errorf("a table that was made again has the positions %v, %v", positions, err)
	}
	const engine = ") ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY "
	for ddl, want := range map[string]string{
		ownColumns + ", At Array(IntervalDay)" + engine + "Key":          "the column At as Array(IntervalDay)",
		ownColumns + ") ENGINE = MergeTree ORDER BY Key":                 "must be a ReplacingMergeTree(UpsertedAt)",
		"Key UUID, UpsertedAt DateTime64(0)" + engine + "Key":            "needs a column SourceVersion",
		"Key UUID, SourceVersion Int8, UpsertedAt Date" + engine + "Key": "UpsertedAt that is a DateTime64 or a DateTime",
	} {
		d.sql("CREATE OR REPLACE TABLE $db.dim (" + ddl)
		wantPlain(t, d.table.CheckShape(ctx), want)
	}
	d.sql("DROP TABLE $db.dim")
	wantPlain(t, d.table.Migrate(ctx), "table dim does not exist")
	_, err := d.stream().ReplayCorrected(ctx, []event.Message{snapshot(1, 1, `"N":1`)}, app.ReplayOptions{})
	wantPlain(t, err, "table dim does not exist")
}
