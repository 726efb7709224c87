package clickhouse_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// isRecent reports whether the server is 25.8 or later.
func (d database) isRecent() bool {
	return d.sql("SELECT arrayMap(n -> toUInt32OrZero(n), splitByChar('.', version())) >= [25, 8]") == "1"
}

func declareJSON(t *testing.T, columns string) *declared {
	t.Helper()
	if !newDatabase(t).isRecent() {
		t.Skip("the JSON type needs ClickHouse 25.8")
	}
	return declare(t, columns)
}

// declareAsUser returns a table that is reached by a new user with those settings.
func declareAsUser(t *testing.T, columns, settings string) *declared {
	t.Helper()
	d := declareIn(newCluster(t).database, columns) // Only the cluster's servers have users.
	d.sql("CREATE USER $db IDENTIFIED BY 'secret' SETTINGS " + settings)
	d.tb.Cleanup(func() { d.sql("DROP USER $db") })
	d.sql("GRANT SELECT, INSERT ON $db.* TO $db")
	d.DB = open(d.tb, strings.Replace(d.server.DSN(d.name), "default@", d.name+":secret@", 1), clickhouse.Config{})
	d.restart()
	return d
}

func TestJSONIsStoredAndVerifiedExactly(t *testing.T) {
	d := declareJSON(t, `Free JSON, Typed JSON(n UInt8, at DateTime('UTC'), SKIP secret), Maybe Nullable(JSON),
		Many Map(String, Array(Tuple(N Nullable(Int8), Doc JSON))), Given JSON DEFAULT '{"a":1.0}'`)
	documents := []string{
		`{"b": 1.0, "a": {"z": null, "y": {}, "x.w": [1, "two", {"k": 3}]}}`, `{"s":"plain","b":2}`, `{"s":"2026-03-01T10:00:00+03:00","b":1.5}`,
		`{"b":true,"big":18446744073709551615}`, `{"b":"1"}`, `{"b":9007199254740993}`, `{"b":[1.5]}`, `{"b":[9007199254740993]}`, `{}`,
		strings.Repeat(`{"deep":[`, 16) + "1" + strings.Repeat("]}", 16),
	}
	var messages []event.Message
	for i, document := range documents {
		messages = append(messages, snapshot(i+1, 1, fmt.Sprintf(
			`"Free":%s,"Typed":{"n":"%d","secret":1},"Many":{"k":[{"Doc":%[1]s,"N":1},{}]}`, document, i)))
	}
	d.consume(messages...)
	d.consume(snapshot(20, 1, `"Maybe":{"a":[]}`), snapshot(21, 1, `"Free":{"s":"2026-03-01T10:00:00+03:00"}`))
	d.want("SELECT toString(Typed), Maybe, toString(Free) FROM $db.dim_latest WHERE Key = '"+id(3)+"'",
		`{"at":"1970-01-01 00:00:00","n":2}`+"\t\\N\t"+`{"b":1.5,"s":"2026-03-01T10:00:00+03:00"}`)
	d.want("SELECT toString(Free) FROM $db.dim_latest WHERE Key = '"+id(8)+"'", documents[7])
	d.wantDrift(0)
	d.sql("OPTIMIZE TABLE $db.dim FINAL")
	d.wantDrift(0)
	filled, err := d.table.FilledColumns(t.Context())
	if want := []string{"Free", "Many", "Maybe", "Typed"}; err != nil || !slices.Equal(filled, want) {
		t.Errorf("got the filled columns %v, %v, want %v", filled, err, want)
	}

	damage := func(n int, column, value string) {
		d.sql(fmt.Sprintf("INSERT INTO $db.dim SELECT * REPLACE (CAST(%s, toTypeName(%s)) AS %[2]s) FROM $db.dim WHERE Key = '%s'", value, column, id(n)))
	}
	damage(2, "Free", `'{"s":"plain","b":3}'`)
	damage(5, "Free", `'{"b":1}'`)
	damage(6, "Free", `'{"b":9007199254740992}'`)
	damage(9, "Maybe", `'{}'`)
	damage(20, "Typed", `'{"n":1}'`)
	d.wantDrift(5)
	d.rebuild()
	d.wantDrift(0)
}

func TestJSONThatTheServerRefusesIsADefectOfItsField(t *testing.T) {
	d := declareJSON(t, "Doc JSON(n UInt8)")
	var batch []dimension.Record
	for i, document := range []string{`{"n":1}`, `{"n":256}`, `{"a.b":1,"a":{"b":2}}`, `{"n":"many"}`, `{"n":2}`} {
		batch = append(batch, d.record(i+1, `"Doc":`+document)...)
	}
	if err := d.table.Insert(t.Context(), batch); err == nil {
		t.Fatal("the batch was stored")
	}
	defects, err := d.table.Screen(t.Context(), batch)
	must(t, err)
	for i := range batch {
		if defect := defects[i]; (defect != nil) != (0 < i && i < 4) || defect != nil && !strings.HasPrefix(defect.Reason, "Doc ") {
			t.Errorf("row %d has the defect %v", i, defect)
		}
	}
	must(t, d.table.AsStored(t.Context(), []*dimension.Record{&batch[0], &batch[1]}))
}

func TestNestedAndDottedColumnsAreStoredAndVerified(t *testing.T) {
	d := declare(t, "`Address.City` Nullable(String), Rooms Nested(Kind LowCardinality(String), Area Float64), At DateTime('Europe/Moscow')")
	d.sql("ALTER TABLE $db.dim ADD COLUMN Whole Nested(A LowCardinality(String), B Point) SETTINGS flatten_nested = 0")
	must(t, d.table.Migrate(t.Context()))
	d.consume(
		snapshot(1, 1, `"At":"2026-03-01 12:00:00","Address":{"City":"Omsk"},"Rooms":[{"Kind":"hall","Area":18}],"Whole":{"A":["a"],"B":[[1,2]]}`),
		snapshot(2, 1, `"At":"2026-03-01T09:00:00Z","Rooms":{"Kind":["a","b"],"Area":[1,2]},"Whole":[{"A":"b","B":[3,4]}]`),
	)
	d.want("SELECT * EXCEPT (Key, SourceVersion, UpsertedAt) FROM $db.dim_latest ORDER BY Key",
		"Omsk\t['hall']\t[18]\t2026-03-01 12:00:00\t[('a',(1,2))]\n\\N\t['a','b']\t[1,2]\t2026-03-01 12:00:00\t[('b',(3,4))]")
	d.wantDrift(0)

	if !d.isRecent() { // An older server gives the view other types, so each migration makes it again.
		return
	}
	const viewID = "SELECT uuid FROM system.tables WHERE database = '$db' AND name = 'dim_latest'"
	view := d.sql(viewID)
	must(t, d.table.Migrate(t.Context()))
	d.want(viewID, view)
}

func TestATimeOfAColumnWithNoZoneIsInTheServers(t *testing.T) {
	d := declareAsUser(t, "At DateTime", "session_timezone = 'Asia/Tokyo'")
	d.consume(snapshot(1, 1, `"At":"2026-03-01 09:00:00"`))
	d.want("SELECT toString(At, 'UTC') FROM $db.dim", "2026-03-01 00:00:00")
	d.wantDrift(0)
}

func TestOnlyALiteralDefaultIsAConstant(t *testing.T) {
	for name, start := range map[string]func(*testing.T, string) *declared{
		"cache on": func(t *testing.T, columns string) *declared { return declare(t, columns) },
		"cache off": func(t *testing.T, columns string) *declared {
			return declareAsUser(t, columns, "enable_writes_to_query_cache = 0")
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := start(t, `Low Int8 DEFAULT -1, Tags Array(String) DEFAULT [], Ip IPv4 DEFAULT toIPv4('0.0.0.1'), Cast UInt8 DEFAULT '7'::UInt8,
				Token UUID DEFAULT generateUUIDv4(), Seen DateTime DEFAULT CURRENT_TIMESTAMP(), Soon DateTime DEFAULT now() + Low`)
			for i, c := range d.schema().Columns {
				if (c.Default != nil) != (i < 4) || (c.Computed != 0) != (i >= 4) {
					t.Errorf("%s has the constant %x and the bit %d", c.Name, c.Default, c.Computed)
				}
			}
			d.consume(snapshot(1, 1, `"N":1`), snapshot(2, 1, `"N":1`))
			d.want("SELECT uniqExact(Token), any(Low), any(Ip), any(Cast) FROM $db.dim", "2\t-1\t0.0.0.1\t7")
			d.sql("INSERT INTO $db.dim SELECT * REPLACE (Seen - 60 AS Seen, Soon - 60 AS Soon) FROM $db.dim") // as a minute later
			d.wantDrift(0)
		})
	}
}

func TestACallWithNoBracketsIsNoConstant(t *testing.T) {
	if _, err := newDatabase(t).server.Query(t.Context(), "SELECT CURRENT_TIMESTAMP"); err != nil {
		t.Skipf("this server needs the brackets: %v", err)
	}
	d := declare(t, "N UInt8, Seen DateTime DEFAULT CURRENT_TIMESTAMP, Soon DateTime DEFAULT CURRENT_TIMESTAMP + N")
	if omitted := d.record(1, `"N":1`)[0].Omitted; omitted != 0b11 {
		t.Errorf("the columns %b are left to the server, want both", omitted)
	}
	d.consume(snapshot(1, 1, `"N":1`))
	d.sql("INSERT INTO $db.dim SELECT * REPLACE (Seen - 60 AS Seen, Soon - 60 AS Soon) FROM $db.dim") // as a minute later
	d.wantDrift(0)
}
