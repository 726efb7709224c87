package clickhouse_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

func letterAt(offset int64) event.Origin {
	return event.Origin{Topic: "developers", Partition: 1, Offset: offset, UnixMilli: 1700}
}

// wantLedger checks all of a group's entries.
func wantLedger(t *testing.T, table *developers, group string, want ...ledger.Entry) {
	t.Helper()
	var got []ledger.Entry
	for _, kind := range ledger.Kinds() {
		entries, err := table.Entries(t.Context(), group, kind)
		must(t, err)
		got = append(got, entries...)
	}
	wantEntries(t, got, want)
}

func wantEntries(t *testing.T, got, want []ledger.Entry) {
	t.Helper()
	surplus := map[ledger.Entry]int{}
	for _, entry := range got {
		surplus[entry]++
	}
	for _, entry := range want {
		surplus[entry]--
	}
	for entry, n := range surplus {
		if n != 0 {
			t.Fatalf("got %d entries, want %d; the count is off by %d for %.300s", len(got), len(want), n, fmt.Sprintf("%+v", entry))
		}
	}
}

func TestTheLastEntrySurvivesAMerge(t *testing.T) {
	table, db := migrated(t)
	db.sql("SYSTEM STOP MERGES $db.pinsync_ledger")
	letter := letterAt(2)
	namesake := letter
	namesake.UnixMilli++
	must(t, table.Record(t.Context(), "group", []ledger.Entry{ledger.Resolve(letter, event.Replayed), ledger.Resolve(namesake, event.Replayed)}))
	must(t, table.Record(t.Context(), "group", []ledger.Entry{ledger.Resolve(letter, event.Discarded)}))
	must(t, table.Record(t.Context(), "other", []ledger.Entry{ledger.Resolve(letter, event.Corrected)}))

	want := []ledger.Entry{ledger.Resolve(letter, event.Discarded), ledger.Resolve(namesake, event.Replayed)}
	wantLedger(t, table, "group", want...)
	db.sql("SYSTEM START MERGES $db.pinsync_ledger")
	db.sql("OPTIMIZE TABLE $db.pinsync_ledger FINAL")
	wantLedger(t, table, "group", want...)
}

func TestForgottenEntriesLeaveTheTable(t *testing.T) {
	table, db := migrated(t)
	old, gone, kept := ledger.SkipEvent(event.Origin{Offset: 1}), ledger.SkipEvent(event.Origin{Offset: 2}), ledger.SkipEvent(event.Origin{Offset: 3})
	db.sql("INSERT INTO $db.pinsync_ledger (ConsumerGroup, Kind, SourceOffset, Copied) VALUES ('group', 'skip', 1, true)")
	must(t, table.Record(t.Context(), "group", []ledger.Entry{gone, kept}))
	must(t, table.Forget(t.Context(), "group", []ledger.Key{old.Key, gone.Key}))
	wantOnlyKept := func() {
		t.Helper()
		entries, err := table.Entries(t.Context(), "group", ledger.Skip)
		must(t, err)
		extents, err := table.Extents(t.Context(), "group", []ledger.Range{{Last: 9}}, ledger.Skip)
		must(t, err)
		if !slices.Equal(entries, []ledger.Entry{kept}) || !slices.Equal(extents, []ledger.Range{{First: 3, Last: 3}}) {
			t.Fatalf("got the entries %v and the extents %v", entries, extents)
		}
	}
	wantOnlyKept()

	db.sql("OPTIMIZE TABLE $db.pinsync_ledger FINAL")
	db.sql("ALTER TABLE $db.pinsync_ledger UPDATE ResolvedAt = now() - INTERVAL 8 DAY WHERE true SETTINGS mutations_sync = 1")
	db.sql("OPTIMIZE TABLE $db.pinsync_ledger FINAL")
	db.want("SELECT groupArray((SourceOffset, Copied)) FROM $db.pinsync_ledger", "[(1,true),(3,false)]")
	wantOnlyKept()
}

func TestEntriesInReadsExactlyItsRangesHoweverMany(t *testing.T) {
	table, _ := migrated(t)
	long := strings.Repeat("t", 300_000)
	ranges := []ledger.Range{
		{Topic: "developers", Partition: 1, First: math.MaxInt64, Last: math.MaxInt64},
		{Topic: "developers", Partition: 1, First: math.MinInt64, Last: -2},
		{Topic: "developers", Partition: 1, First: 2, Last: 2}, // between two neighbours
		{Topic: long + "a"},
	}
	origins := []event.Origin{
		letterAt(math.MinInt64), letterAt(-1), letterAt(math.MaxInt64 - 1), letterAt(math.MaxInt64), {Topic: long + "a"}, {Topic: long + "b"},
	}
	for offset := range int64(15_000) {
		origins = append(origins, letterAt(offset))
		if offset%3 == 0 {
			ranges = append(ranges, ledger.Range{Topic: "developers", Partition: 1, First: offset, Last: offset + 1})
		}
		if offset < 1500 {
			topic := fmt.Sprint("topic-", offset)
			origins = append(origins, event.Origin{Topic: topic, Offset: offset % 2})
			ranges = append(ranges, ledger.Range{Topic: topic})
		}
	}
	var all, want []ledger.Entry
	for _, origin := range origins {
		all = append(all, ledger.Overrule(origin), ledger.SkipEvent(origin))
		if slices.ContainsFunc(ranges, func(r ledger.Range) bool { return r.Contains(origin) }) {
			want = append(want, ledger.Overrule(origin))
		}
	}
	must(t, table.Record(t.Context(), "group", all))
	got, err := table.EntriesIn(t.Context(), "group", ranges, ledger.Overruled)
	must(t, err)
	wantEntries(t, got, want)
}
