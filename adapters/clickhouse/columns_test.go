package clickhouse_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/ports"
)

func (d *declared) schema() *dimension.Schema {
	d.tb.Helper()
	must(d.tb, d.table.CheckShape(d.tb.Context()))
	schema, err := d.table.Schema(d.tb.Context())
	must(d.tb, err)
	return schema
}

func (d *declared) record(n int, fields string) []dimension.Record {
	d.tb.Helper()
	row, _, err := d.decoder()(snapshot(n, 1, fields))
	must(d.tb, err)
	return []dimension.Record{row}
}

func wantColumnsChanged(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, ports.ErrColumnsChanged) {
		t.Fatalf("got %v, want ErrColumnsChanged", err)
	}
}

func TestChangedColumnsAreTakenUp(t *testing.T) {
	const columns = "N Int64, Tier String DEFAULT 'old', Twice Int64 DEFAULT N * 2, Kind Enum8('a' = 1) DEFAULT 'a', Note String"
	for _, c := range []struct{ alter, fields, selected, want string }{
		{"ADD COLUMN Floors Nullable(UInt8) FIRST", `"Floors":3`, "Floors", "3"},
		{"MODIFY COLUMN Tier DEFAULT 'new'", `"":0`, "Tier", "new"},
		{"MODIFY COLUMN Twice DEFAULT N * 3", `"":0`, "Twice", "21"},
		{"DROP COLUMN Note", `"":0`, "N", "7"},
		{"RENAME COLUMN Note TO Remark", `"Remark":"y"`, "Remark", "y"},
		{"MODIFY COLUMN N Float64", `"":0`, "N", "7"},
		{"MODIFY COLUMN Kind Enum8('a' = 1, 'b' = 2)", `"Kind":"b"`, "Kind", "b"},
	} {
		t.Run(c.alter, func(t *testing.T) {
			d, ctx := declare(t, columns), t.Context()
			d.consume(snapshot(1, 1, `"N":7,"Note":"x"`))
			before, outdated := d.schema(), d.record(2, `"N":7,"Note":"x"`)
			digest := d.table.Digest(&outdated[0], 0)

			d.sql("ALTER TABLE $db.dim " + c.alter)
			if after := d.schema(); after.Digest() == before.Digest() || after != d.schema() {
				t.Fatal("the Schema did not change, or did so twice")
			}
			wantColumnsChanged(t, d.table.Insert(ctx, outdated))
			_, err := d.table.Screen(ctx, outdated)
			wantColumnsChanged(t, err)
			if d.table.Digest(&outdated[0], 0) != digest {
				t.Error("an outdated record has another digest")
			}
			outdated[0].Schema = nil // as a host may build it
			wantColumnsChanged(t, d.table.Insert(ctx, outdated))

			current := d.record(2, `"N":7,"Note":"x",`+c.fields)
			must(t, d.table.Insert(ctx, current))
			d.want("SELECT "+c.selected+" FROM $db.dim WHERE Key = '"+id(2)+"'", c.want)
			stored, err := d.table.Latest(ctx, current[0].ID)
			must(t, err)
			if got := fmt.Sprint(before.Values(stored[0])[0]); got != "7" {
				t.Errorf("by the first Schema, N is %s", got)
			}
		})
	}
}

func TestAChangeThatLeavesTheColumnsKeepsTheSchema(t *testing.T) {
	d := declare(t, "N Int64")
	before := d.schema()
	d.sql("ALTER TABLE $db.dim ADD COLUMN Next Int64 MATERIALIZED N + 1")
	if d.schema() != before {
		t.Error("the Schema has changed")
	}
}

func TestAnInsertBeforeTheNextCheckStoresNoMisreadValue(t *testing.T) {
	const rest = ") ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY Key"
	for _, change := range []string{
		"ALTER TABLE $db.dim MODIFY COLUMN N Int8",
		"ALTER TABLE $db.dim DROP COLUMN N",
		"CREATE OR REPLACE TABLE $db.dim (Key UUID, SourceVersion UInt32, UpsertedAt DateTime64(6, 'UTC'), N Int64" + rest,
	} {
		d := declare(t, "N Int64")
		outdated := d.record(1, `"N":300`)
		d.sql(change)
		wantColumnsChanged(t, d.table.Insert(t.Context(), outdated))
		d.want("SELECT count() FROM $db.dim", "0")
		must(t, d.table.Insert(t.Context(), d.record(1, `"N":3`)))
		d.want("SELECT toUnixTimestamp64Milli(UpsertedAt) FROM $db.dim", "1714979289123")
	}
}

func TestAScanBeforeTheNextCheckGivesRowsOfTheNewColumns(t *testing.T) {
	d := declare(t, "Gone String, N Int64")
	d.consume(snapshot(1, 1, `"Gone":"x","N":7`))
	d.sql("ALTER TABLE $db.dim DROP COLUMN Gone")
	var values []any
	must(t, d.table.Scan(t.Context(), dimension.Shard{}, func(rows []dimension.Record) error {
		values = rows[0].Schema.Values(rows[0])
		return nil
	}))
	if fmt.Sprint(values) != "[7]" {
		t.Errorf("got %v", values)
	}
}

func TestAnAddedColumnIsFilledInOldRows(t *testing.T) {
	d := declare(t, "Name Nullable(String)")
	d.consume(snapshot(1, 1, `"Name":"old","Floors":1`))
	d.consume(snapshot(1, 2, `"Floors":2`)) // in the same millisecond
	d.sql("ALTER TABLE $db.dim ADD COLUMN Floors Nullable(UInt8)")
	d.wantDrift(1)
	d.rebuild()
	d.sql("OPTIMIZE TABLE $db.dim FINAL")
	d.want("SELECT SourceVersion, Name, Floors FROM $db.dim", "2\t\\N\t2")
	d.wantDrift(0)
}
