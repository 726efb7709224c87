package clickhouse_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

const (
	addMade = "ALTER TABLE $db.dim ADD COLUMN Made "
	// intoSink is followed by what a view selects for the table sink.
	intoSink = "; CREATE MATERIALIZED VIEW $db.feed TO $db.sink AS SELECT "
	kinds    = "CREATE TABLE $db.kinds (Kind String, Weight String) ENGINE = Memory; INSERT INTO $db.kinds VALUES ('flat', '5');"
	weights  = "CREATE DICTIONARY $db.weights (Id UInt64, Weight UInt8) PRIMARY KEY Id LAYOUT(HASHED()) LIFETIME(0) " +
		"SOURCE(CLICKHOUSE(QUERY 'SELECT toUInt64(1) AS Id, toUInt8(Weight) AS Weight FROM $db.kinds'));"
	numberSink = "CREATE TABLE $db.sink (N Int64) ENGINE = Memory"
)

// withRules returns a table of a Name and a Kind, after a script has run.
func withRules(t *testing.T, script string) *declared {
	t.Helper()
	d := declare(t, "Name String, Kind String DEFAULT 'flat'")
	d.script(script)
	must(t, d.table.CheckShape(t.Context()))
	return d
}

func (d *declared) named(names ...string) []dimension.Record {
	d.tb.Helper()
	rows, decode := make([]dimension.Record, len(names)), d.decoder()
	for i, name := range names {
		var err error
		rows[i], _, err = decode(snapshot(i+1, 1, fmt.Sprintf(`"Name":%q`, name)))
		must(d.tb, err)
	}
	return rows
}

func (d *declared) wantScreened(rows []dimension.Record, want ...int) {
	d.tb.Helper()
	defects, err := d.table.Screen(d.tb.Context(), rows)
	if got := slices.Sorted(maps.Keys(defects)); err != nil || !slices.Equal(got, want) {
		d.tb.Fatalf("Screen names the rows %v, with the error %v; want %v", got, err, want)
	}
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[*event.Defect](err)
	_, objected := errors.AsType[*ports.Objection](err)
	return (refused || objected) && !errors.Is(err, ports.ErrUnavailable)
}

func TestARowAtFaultIsFoundEvenAloneInAnEmptyTable(t *testing.T) {
	for name, c := range map[string]struct{ script, good, bad string }{
		"an empty number": {addMade + "UInt32 MATERIALIZED toUInt32(Name)", "7", ""},
		"a short time":    {addMade + "DateTime MATERIALIZED parseDateTime(Name, '%d.%m.%Y')", "01.03.2026", "01."},
		"an enum":         {addMade + "Enum8('a' = 1) MATERIALIZED Name", "a", "b"},
		"a default":       {addMade + "Decimal(3, 0) DEFAULT toDecimal32(Name, 0)", "1", "12345678901234"},
		"an index":        {"ALTER TABLE $db.dim ADD INDEX number toInt32(Name) TYPE minmax", "7", "x"},
		"a partition key": {"CREATE OR REPLACE TABLE $db.dim (" + ownColumns + ", Name String) ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY Key PARTITION BY toInt32(Name)", "7", "x"},
		"uneven arrays": {"ALTER TABLE $db.dim ADD COLUMN `Rooms.Kind` Array(String) DEFAULT splitByChar(',', Name), " +
			"ADD COLUMN `Rooms.Area` Array(UInt8) DEFAULT [length(Kind)]", "hall", "hall,bath"},
		"a view":               {numberSink + intoSink + "toInt32(dim.Name) AS N FROM $db.dim", "7", "x"},
		"a view's own table":   {"CREATE MATERIALIZED VIEW $db.sink (N Int32) ENGINE = Memory AS SELECT Name AS N FROM $db.dim", "7", "x"},
		"a view's sum of maps": {numberSink + intoSink + "length(sumMap(splitByChar(',', Name), [1]).1) AS N FROM $db.dim", "a", "a,b"},
		"a target's type":      {numberSink + intoSink + "toInt32OrNull(Name) AS N FROM $db.dim", "7", "x"},
		"a target's check":     {"CREATE TABLE $db.sink (Name String, CONSTRAINT short CHECK length(Name) < 2) ENGINE = Memory" + intoSink + "Name FROM $db.dim", "a", "long"},
		"a view of a view": {"CREATE TABLE $db.sink (Text String) ENGINE = Memory" + intoSink + "Name AS Text FROM $db.dim;" +
			"CREATE MATERIALIZED VIEW $db.last ENGINE = Memory AS SELECT toUUID(Text) AS Id FROM $db.sink", id(1), "x"},
		"a dictionary's key": {kinds + weights + addMade + "UInt8 MATERIALIZED dictGet('$db.weights', 'Weight', toUInt64(Name))", "7", "x"},
		"beside a dictionary": {kinds + weights + addMade + "UInt8 MATERIALIZED dictGet('$db.weights', 'Weight', length(Name)), " +
			"ADD COLUMN Code UInt8 MATERIALIZED throwIf(NOT match(Name, '^RU-'))", "RU-1", "x"},
		"a view that joins": {kinds + numberSink + intoSink + "toInt32(d.Name) * toInt32(k.Weight) AS N FROM $db.dim AS d JOIN $db.kinds AS k ON d.Kind = k.Kind", "7", "x"},
	} {
		t.Run(name, func(t *testing.T) {
			d := withRules(t, c.script)
			d.wantScreened(d.named(c.bad), 0)
			d.wantScreened(d.named(c.bad, c.good, c.bad, c.bad, c.good), 0, 2, 3)
			d.want("SELECT sum(total_rows) FROM system.tables WHERE database = '$db' AND name IN ('dim', 'sink')", "0")

			if err := d.table.Insert(t.Context(), d.named(c.good, c.bad)); !isRefusal(err) {
				t.Errorf("the insert gave %v, want a refusal", err)
			}
			must(t, d.table.Insert(t.Context(), d.named(c.good)))
		})
	}
}

func TestARuleThatNoMadeUpValuePassesIsJudgedByOtherRows(t *testing.T) {
	d := withRules(t, kinds+numberSink+intoSink+"throwIf(NOT match(d.Name, '^RU-')) AS N FROM $db.dim AS d JOIN $db.kinds AS k ON d.Kind = k.Kind")
	d.wantScreened(d.named("x", "RU-1"), 0)
	must(t, d.table.Insert(t.Context(), d.named("RU-1")))
	d.wantScreened(d.named("x"), 0)
	d.want("SELECT (SELECT count() FROM $db.dim), (SELECT count() FROM $db.sink)", "1\t1")
}

func TestNoRowIsAtFaultForWhatARuleReads(t *testing.T) {
	const weight = "dictGet('$db.weights', 'Weight', length(Name))"
	for name, script := range map[string]string{
		"a column's dictionary": weights + addMade + "UInt8 MATERIALIZED " + weight + ", ADD COLUMN Twice UInt16 MATERIALIZED Made * 2",
		"a view's dictionary":   weights + numberSink + intoSink + "if(Name = 'skip', 0, " + weight + ") AS N FROM $db.dim",
		"a target's dictionary": weights + "CREATE TABLE $db.sink (Name String, N UInt8 DEFAULT " + weight + ") ENGINE = Memory" + intoSink + "Name FROM $db.dim",
		"a joined subquery":     numberSink + intoSink + "k.N AS N FROM $db.dim AS d LEFT JOIN (SELECT Kind, toInt32(Weight) AS N FROM $db.kinds) AS k ON d.Kind = k.Kind",
		"a joined value":        numberSink + intoSink + "toInt32(k.Weight) AS N FROM $db.dim AS d JOIN $db.kinds AS k ON d.Kind = k.Kind",
		"a set":                 numberSink + intoSink + "1 AS N FROM $db.dim WHERE length(Name) IN (SELECT toUInt64(Weight) FROM $db.kinds)",
	} {
		t.Run(name, func(t *testing.T) {
			d := withRules(t, kinds+script)
			rows := d.named("a", "b", "skip", "c")
			must(t, d.table.Insert(t.Context(), rows))
			d.sql("INSERT INTO $db.kinds VALUES ('flat', 'heavy')")
			if d.sql("EXISTS DICTIONARY $db.weights") == "1" {
				d.script("DETACH DICTIONARY $db.weights SYNC; ATTACH DICTIONARY $db.weights")
			}

			for _, some := range [][]dimension.Record{rows, rows[:1]} {
				wantPlain(t, d.table.Insert(t.Context(), some), "heavy")
				defects, err := d.table.Screen(t.Context(), some)
				if _, objected := errors.AsType[*ports.Objection](err); !objected || len(defects) > 0 {
					t.Errorf("Screen gave %v and the error %v, want an objection to all", defects, err)
				}
			}
		})
	}
}
