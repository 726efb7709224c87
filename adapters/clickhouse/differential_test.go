package clickhouse_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// storeBothWays stores each event's fields in dim through pinsync, and in reference through JSONEachRow.
func (d *declared) storeBothWays(events []string) {
	d.tb.Helper()
	d.sql("CREATE TABLE $db.reference AS $db.dim ENGINE = Memory")
	var messages []event.Message
	for i, fields := range events {
		messages = append(messages, snapshot(i+1, 1, fields))
		// A row goes alone, since others would change its JSON. The settings read an offset and a
		// column with a dot, and avoid the one documented difference that chance would hit.
		d.sql(fmt.Sprintf(`INSERT INTO $db.reference SETTINGS async_insert = 0, date_time_input_format = 'best_effort',
			input_format_import_nested_json = 1, input_format_try_infer_dates = 0, input_format_try_infer_datetimes = 0
			FORMAT JSONEachRow {"Key":%q,%s}`, id(i+1), fields))
	}
	d.consume(messages...)
}

// PINSYNC_TEST_TABLES makes the run longer. A table's number is its seed.
func TestRandomValuesAreStoredAsJSONEachRowStoresThem(t *testing.T) {
	const columnCount, rowCount = 25, 20
	tables, err := strconv.Atoi(os.Getenv("PINSYNC_TEST_TABLES"))
	if err != nil {
		tables = 4
	}
	for seed := range uint64(tables) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := generator{Rand: rand.New(rand.NewPCG(seed, 0)), json: newDatabase(t).isRecent()}
			var definitions []string
			fields := make([][]string, rowCount)
			for i := range columnCount {
				definition, field := g.column(fmt.Sprint("C", i))
				definitions = append(definitions, definition)
				for row := range fields {
					fields[row] = append(fields[row], field())
				}
			}
			events := make([]string, rowCount)
			for row := range events {
				events[row] = strings.Join(fields[row], ",")
			}
			d := declare(t, strings.Join(definitions, ", "))
			d.storeBothWays(events)

			const selectFrom = "SELECT * EXCEPT (Key, SourceVersion, UpsertedAt) FROM $db."
			got := strings.Split(d.sql(selectFrom+"dim_latest ORDER BY Key"), "\n")
			want := strings.Split(d.sql(selectFrom+"reference ORDER BY Key"), "\n")
			for row := range events {
				ours := strings.Split(got[row], "\t")
				for i, theirs := range strings.Split(want[row], "\t") {
					if ours[i] != theirs {
						t.Errorf("%s\nsent %s\ngot  %s\nwant %s", definitions[i], fields[row][i], ours[i], theirs)
					}
				}
			}
			d.wantDrift(0)
		})
	}
}

func TestTheDocumentedDifferencesFromJSONEachRowAreReal(t *testing.T) {
	page, err := os.ReadFile("../../docs/dimensions.md")
	must(t, err)
	_, section, _ := strings.Cut(string(page), "### Where pinsync differs from JSONEachRow")
	section, _, _ = strings.Cut(section, "\n#")
	var differences [][]string
	for line := range strings.Lines(section) {
		if strings.HasPrefix(line, "| `") {
			cells := strings.Split(line, "|")[1:5]
			for i, cell := range cells {
				cells[i] = strings.Trim(cell, " `")
			}
			differences = append(differences, cells)
		}
	}
	if len(differences) == 0 {
		t.Fatal("the page has no table of differences")
	}

	d := declare(t, "C String")
	for _, cells := range differences {
		sqlType, sent, wantTheirs, wantOurs := cells[0], cells[1], cells[2], cells[3]
		if sqlType == "JSON" && !d.isRecent() {
			continue
		}
		field := `"C":` + sent
		if sent == "absent" {
			field = `"Other":1`
		}
		d.create("C " + sqlType)
		d.restart()
		d.sql("INSERT INTO $db.dim FORMAT JSONEachRow {" + field + "}")
		theirs := d.sql("SELECT C FROM $db.dim")

		ours := "A dead letter"
		_, _, err := d.decoder()(snapshot(1, 1, field))
		if _, refused := errors.AsType[*event.Defect](err); !refused {
			must(t, d.table.Insert(t.Context(), d.record(1, field)))
			ours = d.sql("SELECT C FROM $db.dim WHERE Key = '" + id(1) + "'")
		}
		// Which other value it is depends on the server's version.
		if ours != wantOurs || theirs == ours || theirs != wantTheirs && wantTheirs != "Another value" {
			t.Errorf("%s as %s: ClickHouse stores %q and pinsync %q, but the page says %q and %q", sent, sqlType, theirs, ours, wantTheirs, wantOurs)
		}
	}
}
