package clickhouse_test

import (
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

// wantRepairsToWin stores a block, spoils its row, and stores the same block again, all at one time.
func wantRepairsToWin(t *testing.T, table *developers, db database) {
	t.Helper()
	right := newDevelopers(1)[0]
	spoiled := right
	spoiled.Name = "Spoiled"
	higher := right
	higher.SourceVersion++
	for _, merged := range []bool{false, true} {
		for _, repair := range []dimension.Developer{right, higher} {
			db.sql("TRUNCATE TABLE $db.dim_developer")
			for _, row := range []dimension.Developer{repair, spoiled, repair, spoiled} {
				row.SourceVersion = right.SourceVersion
				must(t, table.Insert(t.Context(), []dimension.Developer{row}))
			}
			if merged {
				db.sql("OPTIMIZE TABLE $db.dim_developer FINAL")
			}
			must(t, table.Insert(t.Context(), []dimension.Developer{repair}))
			wantLatest(t, table, repair)
			db.sql("OPTIMIZE TABLE $db.dim_developer FINAL")
			db.want("SELECT count() FROM $db.dim_developer", "1")
			wantLatest(t, table, repair)
		}
	}
}

func TestARepairAtTheSameTimeWinsBeforeAndAfterAMerge(t *testing.T) {
	table, db := migrated(t)
	db.sql("ALTER TABLE $db.dim_developer MODIFY SETTING non_replicated_deduplication_window = 100")
	wantRepairsToWin(t, table, db)
}

func TestClusterARepairAtTheSameTimeWinsBeforeAndAfterAMerge(t *testing.T) {
	c := newCluster(t)
	c.migrate()
	wantRepairsToWin(t, c.developers(clickhouse.Config{}), c.database)
}
