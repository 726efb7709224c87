package clickhouse_test

import (
	"maps"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
)

func TestLatestWordOnALetterSurvivesAMerge(t *testing.T) {
	table, db := migrated(t)
	db.sql("SYSTEM STOP MERGES $db.pinsync_resolved_letters")
	letter := event.Origin{Topic: "developers", Partition: 1, Offset: 2, UnixMilli: 3}
	namesake := letter
	namesake.UnixMilli++
	must(t, table.Resolve(t.Context(), "group", event.Replayed, []event.Origin{letter, namesake}))
	must(t, table.Resolve(t.Context(), "group", event.Discarded, []event.Origin{letter}))
	must(t, table.Resolve(t.Context(), "other", event.Corrected, []event.Origin{letter}))

	want := map[event.Origin]event.Resolution{letter: event.Discarded, namesake: event.Replayed}
	for _, when := range []string{"before", "after"} {
		got, err := table.Resolutions(t.Context(), "group")
		must(t, err)
		if !maps.Equal(got, want) {
			t.Errorf("%s a merge: got %v, want %v", when, got, want)
		}
		db.sql("SYSTEM START MERGES $db.pinsync_resolved_letters")
		db.sql("OPTIMIZE TABLE $db.pinsync_resolved_letters FINAL")
	}
}
