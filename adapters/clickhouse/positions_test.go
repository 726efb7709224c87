package clickhouse_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

var partition = event.Partition{Topic: "developers", TopicID: uuid.UUID{1}, Index: 2}

func wantPosition(t *testing.T, store ports.Store, group string, want int64) {
	t.Helper()
	got, err := store.Positions(t.Context(), group)
	must(t, err)
	if !maps.Equal(got, event.Positions{partition: want}) {
		t.Errorf("%s is at %v, want %d", group, got, want)
	}
}

func TestLastPositionSurvivesAMerge(t *testing.T) {
	table, db := migrated(t)
	for _, saves := range [][]int64{{5, 9, 7}, {3}, {8, 0}} {
		db.sql("SYSTEM STOP MERGES $db.pinsync_positions")
		for _, at := range saves {
			must(t, table.SavePositions(t.Context(), "group", event.Positions{partition: at}))
			wantPosition(t, table, "group", at)
		}
		db.sql("SYSTEM START MERGES $db.pinsync_positions")
		db.sql("OPTIMIZE TABLE $db.pinsync_positions FINAL")
		wantPosition(t, table, "group", saves[len(saves)-1])
	}
}

func TestOnlyADroppedTableLosesItsPositions(t *testing.T) {
	table, db := migrated(t)
	neighbour := buildings(t, db, buildingDDL)
	must(t, neighbour.Migrate(t.Context()))
	must(t, neighbour.SavePositions(t.Context(), "group", event.Positions{partition: 4}))

	for _, migrate := range []func(){
		func() { must(t, table.Migrate(t.Context())) },
		func() { db.script(table.MigrationSQL()) },
	} {
		must(t, table.SavePositions(t.Context(), "group", event.Positions{partition: 5}))
		must(t, table.SavePositions(t.Context(), "other", event.Positions{partition: 6}))
		migrate()
		wantPosition(t, table, "group", 5)

		db.sql("DROP TABLE $db.dim_developer SYNC")
		migrate()
		wantPosition(t, table, "group", 0)
		wantPosition(t, table, "other", 0)
		wantPosition(t, neighbour, "group", 4)
	}
}

func TestAMigrationThatStopsMidwayLeavesNoTableWithOldPositions(t *testing.T) {
	db := newDatabase(t)
	table := buildings(t, db, buildingDDL)
	must(t, table.Migrate(t.Context()))
	must(t, table.SavePositions(t.Context(), "group", event.Positions{partition: 5}))
	db.sql("DROP TABLE $db.dim_building SYNC")

	db.sql("ALTER TABLE $db.pinsync_positions ADD CONSTRAINT no_reset CHECK NextOffset > 0")
	wantError(t, table.Migrate(t.Context()), "no_reset")
	wantNotMigrated(t, table.CheckShape(t.Context()))
	db.sql("ALTER TABLE $db.pinsync_positions DROP CONSTRAINT no_reset")

	failsOnceCreated := buildings(t, db, strings.Replace(buildingDDL, "Floors UInt8", "Floors Int8", 1))
	wantError(t, failsOnceCreated.Migrate(t.Context()), "Floors")
	db.want("SELECT NextOffset FROM $db.pinsync_positions FINAL", "0")
}
