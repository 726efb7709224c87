package clickhouse_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/dimension"
)

func TestScreenNamesTheRowsThatInsertRefuses(t *testing.T) {
	d := declare(t, "N Int32, Note Nullable(String), Kind LowCardinality(String) DEFAULT 'x', Twice Int32 DEFAULT N * 2, Next Int32 MATERIALIZED Twice + 1,"+
		"CONSTRAINT `odd, (name` CHECK N NOT IN [1, 2], CONSTRAINT noted CHECK Note != 'a, \\')?', CONSTRAINT next CHECK Next != 7,"+
		"CONSTRAINT hint ASSUME N > 100, CONSTRAINT kind CHECK Kind != 'y'")
	cases := []struct{ fields, broken string }{
		{`"N":0,"Note":""`, ""},
		{`"N":2,"Note":""`, "odd, (name"},
		{`"N":0,"Note":"a, ')?"`, "noted"},
		{`"N":0`, "noted"},
		{`"N":3,"Note":""`, "next"},
		{`"N":3,"Note":"","Twice":0`, ""},
		{`"N":0,"Note":"","Twice":6`, "next"},
		{`"N":0,"Note":"","Kind":"y"`, "kind"},
	}
	rows, decode := make([]dimension.Record, len(cases)), d.decoder()
	for i, c := range cases {
		var err error
		rows[i], _, err = decode(snapshot(1, i+1, c.fields))
		must(t, err)
	}
	defects, err := d.table.Screen(t.Context(), rows)
	must(t, err)
	d.want("SELECT count() FROM $db.dim", "0")
	for i, c := range cases {
		switch err := d.table.Insert(t.Context(), rows[i:i+1]); {
		case (defects[i] == nil) != (c.broken == ""):
			t.Errorf("%s: got the defect %v, want one for %q", c.fields, defects[i], c.broken)
		case c.broken == "":
			must(t, err)
		default:
			wantRefused(t, err, c.broken)
			wantRefused(t, defects[i], c.broken)
		}
	}
}

func TestSeveralMegabytesAreScreenedAndInserted(t *testing.T) {
	table, db := migrated(t)
	db.sql("ALTER TABLE $db.dim_developer ADD CONSTRAINT named CHECK NOT startsWith(Name, '0')")
	rows := newDevelopers(999)
	for i := range rows {
		rows[i].Name = fmt.Sprint(i%3, strings.Repeat("long", 1500))
	}
	rows[1].UpsertedAt = rows[1].UpsertedAt.AddDate(7000, 0, 0)
	defects, err := table.Screen(t.Context(), rows)
	must(t, err)
	for i := range rows {
		if want := i%3 == 0 || i == 1; (defects[i] != nil) != want {
			t.Fatalf("row %d has the defect %v", i, defects[i])
		}
	}

	db.sql("ALTER TABLE $db.dim_developer DROP CONSTRAINT named")
	if defects, err = table.Screen(t.Context(), rows[2:]); err != nil || len(defects) > 0 {
		t.Fatalf("with no constraint, got %d defects and the error %v", len(defects), err)
	}
	must(t, table.Insert(t.Context(), rows[2:]))
	wantLatest(t, table, rows[2:]...)
}

func TestScreenNamesTheRowsForWhichAnExpressionFailsAndStoresNothing(t *testing.T) {
	for name, ddl := range map[string]string{
		"a column":       "ALTER TABLE $db.dim_developer ADD COLUMN N Int32 MATERIALIZED toInt32(Name), ADD COLUMN Unused UUID ALIAS toUUID(Name)",
		"a view":         "CREATE MATERIALIZED VIEW $db.numbers ENGINE = Memory AS SELECT toInt32(Name) AS N FROM $db.dim_developer",
		"a view's total": "CREATE MATERIALIZED VIEW $db.totals ENGINE = Memory AS SELECT Status, sumState(toInt32(d.Name)) AS N FROM $db.dim_developer AS d GROUP BY Status",
	} {
		t.Run(name, func(t *testing.T) {
			table, db := migrated(t)
			db.sql(ddl)
			db.sql("ALTER TABLE $db.dim_developer ADD CONSTRAINT named CHECK Name != '4'")
			rows := newDevelopers(30)
			for i := range rows {
				if rows[i].ID = rows[0].ID; i%3 != 2 {
					rows[i].Name = fmt.Sprint(i)
				}
			}
			defects, err := table.Screen(t.Context(), rows)
			must(t, err)
			for i, row := range rows {
				switch {
				case i == 4:
					wantRefused(t, defects[i], "Constraint named")
				case i%3 == 2:
					wantRefused(t, defects[i], row.Name)
				case defects[i] != nil:
					t.Errorf("row %d has the defect %v", i, defects[i])
				}
			}
			db.want("SELECT count() FROM $db.dim_developer", "0")
		})
	}
}
