package clickhouse_test

import (
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/test/stack"
)

func TestATableWhoseMergesWouldLoseDataIsRefused(t *testing.T) {
	const (
		sound  = ") ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY DeveloperId"
		expiry = " TTL toDateTime(UpsertedAt) + INTERVAL 1 YEAR"
	)
	db := newDatabase(t)
	db.sql("CREATE DATABASE $db")
	for rest, want := range map[string]string{
		") ENGINE = ReplacingMergeTree PARTITION BY toYYYYMM(UpsertedAt) ORDER BY DeveloperId": "but has no version column",
		") ENGINE = ReplacingMergeTree ORDER BY DeveloperId" + expiry:                          "but has no version column",
		", N UInt8) ENGINE = ReplacingMergeTree(N) ORDER BY DeveloperId":                       "but has the version column N",
		") ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY (Name, cityHash64(DeveloperId))":   "ordered by DeveloperId or a key that holds it",
		", Gone UInt8) ENGINE = ReplacingMergeTree(UpsertedAt, Gone) ORDER BY DeveloperId":     "the is_deleted argument Gone",

		sound + expiry: "dim_developer REMOVE TTL",
		sound + expiry + " DELETE WHERE Name = 'TO DISK'":                       "which deletes rows",
		sound + expiry + " GROUP BY DeveloperId SET Name = max(Name)":           "which deletes rows",
		sound + expiry + " RECOMPRESS CODEC(ZSTD(3)), toDate(UpsertedAt)":       "the TTL toDate(UpsertedAt), which deletes rows",
		", `a note` String DEFAULT 'x' COMMENT 'y' CODEC(LZ4)" + expiry + sound: "MODIFY COLUMN `a note` REMOVE TTL",

		") ENGINE = ReplacingMergeTree(SourceVersion) ORDER BY (Name, DeveloperId)":                   "",
		sound + " PARTITION BY toYYYYMM(UpsertedAt)":                                                  "",
		sound + expiry + " RECOMPRESS CODEC(ZSTD(3))":                                                 "",
		sound + expiry + " TO VOLUME 'default'":                                                       "",
		", TTL UInt8, Next UInt8 DEFAULT TTL + 1 COMMENT 'no TTL here'" + sound + " PARTITION BY TTL": "",
	} {
		db.sql("CREATE OR REPLACE TABLE $db.dim_developer " + strings.TrimSuffix(developerColumns, ")") + rest)
		builtIn := clickhouse.NewDevelopers(db.DB)
		declared, err := clickhouse.NewDeclared(db.DB, "dim_developer")
		must(t, err)
		if want == "" {
			must(t, builtIn.Adopt(t.Context()))
			must(t, declared.Migrate(t.Context()))
			continue
		}
		wantError(t, builtIn.Adopt(t.Context()), want)
		wantError(t, declared.Migrate(t.Context()), want)
	}
}

func TestATTLThatIsAddedLaterStopsTheInsertsUntilItIsRemoved(t *testing.T) {
	table, db := migrated(t)
	db.sql("ALTER TABLE $db.dim_developer MODIFY TTL toDateTime(UpsertedAt) + INTERVAL 50 YEAR")
	wantPlain(t, table.CheckShape(t.Context()), "which deletes rows")
	wantPlain(t, table.Insert(t.Context(), newDevelopers(1)), "which deletes rows")
	db.sql("ALTER TABLE $db.dim_developer REMOVE TTL")
	must(t, table.Insert(t.Context(), newDevelopers(1)))
}

func TestASharedTableMustKeepTheRowThatWasInsertedLast(t *testing.T) {
	ttlPlace := map[string]string{"pinsync_positions": " SETTINGS", "pinsync_ledger": " TTL"}
	afterTTL := map[string]string{"pinsync_positions": " SETTINGS", "pinsync_ledger": " DELETE WHERE Closed,"}
	for name, at := range map[string]string{"pinsync_positions": "SavedAt", "pinsync_ledger": "ResolvedAt"} {
		table, db := migrated(t)
		create := db.sql("SELECT create_table_query FROM system.tables WHERE database = '$db' AND name = '" + name + "' FORMAT TSVRaw")
		for _, c := range []struct{ old, replacement, want string }{
			{"MergeTree", "MergeTree(" + at + ")", "must be a ReplacingMergeTree with no version column"},
			{ttlPlace[name], " TTL " + at + " + INTERVAL 1 YEAR" + afterTTL[name], "which deletes rows"},
		} {
			db.sql("DROP TABLE $db." + name + " SYNC")
			db.sql(strings.Replace(create, c.old, c.replacement, 1))
			wantError(t, table.CheckShape(t.Context()), c.want)
			wantError(t, table.Migrate(t.Context()), c.want)
		}
	}
}

func TestClusterTheEngineBehindADistributedTableIsChecked(t *testing.T) {
	c := newCluster(t)
	c.distribute(stack.ClusterOfReplicas, "ReplicatedReplacingMergeTree('/$db', '{replica}') PARTITION BY toYYYYMM(UpsertedAt)", ", cityHash64(DeveloperId)")
	wantError(t, c.developers(replicas).Adopt(t.Context()), "but has no version column")

	c.sql("DROP TABLE $db.local ON CLUSTER replicas SYNC")
	c.distribute(stack.ClusterOfReplicas, "ReplicatedReplacingMergeTree('/$db', '{replica}', UpsertedAt)", ", cityHash64(DeveloperId)")
	c.sql("ALTER TABLE $db.local MODIFY COLUMN Name String TTL toDateTime(UpsertedAt) + INTERVAL 1 YEAR")
	wantError(t, c.developers(replicas).Adopt(t.Context()), ".local MODIFY COLUMN `Name` REMOVE TTL")
}
