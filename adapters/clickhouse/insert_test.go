package clickhouse_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/ports"
)

func TestInsertStoresExactValues(t *testing.T) {
	table, db := migrated(t)
	rows := newDevelopers(2)
	rows[1].SourceVersion = math.MaxInt64
	rows[1].UpsertedAt = rows[1].UpsertedAt.In(time.FixedZone("", 3*60*60))
	must(t, table.Insert(t.Context(), rows))

	want := fmt.Sprintf("%s\tDeveloper 0\tLLC 0\tPublished\t%s\t1\t2024-05-06 07:08:09.123456789\n"+
		"%s\tDeveloper 1\t\\N\tPublished\t\\N\t9223372036854775807\t2024-05-06 07:08:09.123456789",
		rows[0].ID, rows[0].LogoFileID, rows[1].ID)
	if got := db.sql("SELECT * FROM $db.dim_developer ORDER BY Name"); got != want {
		t.Errorf("stored\n%s\nwant\n%s", got, want)
	}
	rows[1].UpsertedAt = rows[1].UpsertedAt.UTC()
	wantLatest(t, table, rows...)
}

func TestTextStaysText(t *testing.T) {
	table, _ := migrated(t)
	texts := []string{"", `\`, `\' OR 1=1 --`, `it's "so"`, "? ?0 ?name \\?", "`a`\n\t", "Стройка 🏗", strings.Repeat("long", 600_000)}
	rows := newDevelopers(len(texts))
	for i, text := range texts {
		rows[i].Name, rows[i].LegalName, rows[i].Status = text, &text, dimension.Status(text)
	}
	must(t, table.Insert(t.Context(), rows))
	wantLatest(t, table, rows...)

	for _, text := range texts[:len(texts)-1] {
		origin := event.Origin{Topic: text}
		must(t, table.Record(t.Context(), text, []ledger.Entry{ledger.Resolve(origin, event.Discarded)}))
		got, err := table.EntriesIn(t.Context(), text, ledger.RangesOf([]event.Origin{origin}), ledger.Letter)
		must(t, err)
		if len(got) != 1 || got[0] != ledger.Resolve(origin, event.Discarded) {
			t.Errorf("group %q has the entries %v", text, got)
		}
	}
}

// A block begins with its count of rows and follows the statement, so no count may read as SQL.
func TestABlockOfAnyLengthIsData(t *testing.T) {
	table, db := migrated(t)
	total := 0
	for _, n := range []byte("\n ;'`#-/?\\") {
		must(t, table.Insert(t.Context(), newDevelopers(int(n))))
		total += int(n)
	}
	db.want("SELECT count() FROM $db.dim_developer", fmt.Sprint(total))
}

func TestInsertRefusesTimesThatWouldWrap(t *testing.T) {
	table, _ := migrated(t)
	first, last := time.Date(1900, 1, 1, 0, 0, 0, 0, time.UTC), time.Unix(0, math.MaxInt64).UTC()
	for _, at := range []time.Time{{}, first.Add(-1), last.Add(1), last.AddDate(7000, 0, 0)} {
		rows := newDevelopers(1)
		rows[0].UpsertedAt = at
		wantRefused(t, table.Insert(t.Context(), rows), "UpsertedAt")
	}
	rows := newDevelopers(2)
	rows[0].UpsertedAt, rows[1].UpsertedAt = first, last
	must(t, table.Insert(t.Context(), rows))
	wantLatest(t, table, rows...)
}

func TestViolatedConstraintIsADefect(t *testing.T) {
	table, db := migrated(t)
	db.sql("ALTER TABLE $db.dim_developer ADD CONSTRAINT no_500 CHECK Name != 'Developer 500'")
	rows := newDevelopers(1000)
	wantRefused(t, table.Insert(t.Context(), rows), "no_500")
	if got := db.sql("SELECT count() FROM $db.dim_developer"); got != "0" {
		t.Errorf("a refused insert stored %s rows", got)
	}
	must(t, table.Insert(t.Context(), rows[:500]))
}

func TestTooManyPartsIsRetried(t *testing.T) {
	table, db := migrated(t)
	db.sql("ALTER TABLE $db.dim_developer MODIFY SETTING parts_to_throw_insert = 3")
	db.sql("SYSTEM STOP MERGES $db.dim_developer")
	for range 3 {
		must(t, table.Insert(t.Context(), newDevelopers(1)))
	}
	wantPlain(t, table.Insert(t.Context(), newDevelopers(1)), "code 252")

	db.sql("SYSTEM START MERGES $db.dim_developer")
	db.sql("OPTIMIZE TABLE $db.dim_developer FINAL")
	must(t, table.Insert(t.Context(), newDevelopers(1)))
}

func TestAnInsertOverTooManyPartitionsIsSplit(t *testing.T) {
	d := declare(t, "N Int32")
	d.sql("CREATE OR REPLACE TABLE $db.dim (" + ownColumns + ", N Int32) ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY Key PARTITION BY N")
	d.restart()
	messages := make([]event.Message, 150)
	for i := range messages {
		messages[i] = snapshot(i+1, 1, fmt.Sprintf(`"N":%d`, i))
	}
	d.consume(messages...)
	d.want("SELECT count(), uniqExact(_partition_id) FROM $db.dim", "150\t150")
}

func TestRepeatedInsertIsNotDeduplicated(t *testing.T) {
	table, db := migrated(t)
	// This makes a plain table drop repeated blocks as a replicated one does.
	db.sql("ALTER TABLE $db.dim_developer MODIFY SETTING non_replicated_deduplication_window = 100")
	rows := newDevelopers(1)
	must(t, table.Insert(t.Context(), rows))
	db.sql("ALTER TABLE $db.dim_developer UPDATE Name = 'damaged' WHERE true SETTINGS mutations_sync = 1")
	must(t, table.Insert(t.Context(), rows))
	wantLatest(t, table, rows...)
}

func TestInsertIsSynchronous(t *testing.T) {
	table, db := migrated(t)
	db.sql("ALTER TABLE $db.dim_developer ADD COLUMN Async Bool DEFAULT getSetting('async_insert')")
	must(t, table.Insert(t.Context(), newDevelopers(1)))
	if got := db.sql("SELECT Async FROM $db.dim_developer"); got != "false" {
		t.Errorf("async_insert was %q", got)
	}
}

func TestEmptyInsertIsHarmless(t *testing.T) {
	table, _ := migrated(t)
	must(t, table.Insert(t.Context(), nil))
	must(t, table.Record(t.Context(), "group", nil))
	rows := newDevelopers(1)
	must(t, table.Insert(t.Context(), rows))
	wantLatest(t, table, rows...)
}

func wantRefused(t *testing.T, err error, text string) {
	t.Helper()
	defect, ok := errors.AsType[*event.Defect](err)
	if !ok || defect.Code != event.CodeStoreRefused || !strings.Contains(defect.Reason, text) {
		t.Fatalf("got error %v, want a refusal that names %s", err, text)
	}
}

// wantPlain checks that err is one to retry.
func wantPlain(t *testing.T, err error, text string) {
	t.Helper()
	wantError(t, err, text)
	if defect, ok := errors.AsType[*event.Defect](err); ok || errors.Is(err, ports.ErrNotMigrated) {
		t.Fatalf("got error %v (defect: %v), want a plain one", err, defect)
	}
}
