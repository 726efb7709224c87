package clickhouse_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/test/stack"
)

const section = "dimensions.developer"

func revision(n int64, group string) definition.Record {
	return definition.Record{Section: section, Revision: n, Copy: uuid.Max, Definition: definition.Definition{definition.GroupKey: group}}
}

func wantRecord(t *testing.T, table *developers, want definition.Record) {
	t.Helper()
	records, err := table.Definitions(t.Context())
	must(t, err)
	if diff := cmp.Diff(want, records.Of(want.Section)); diff != "" {
		t.Fatalf("the record (-want +got):\n%s", diff)
	}
}

// race has all tables define each of some revisions at once. Each must then read the same winner.
func race(t *testing.T, revisions int64, tables ...*developers) {
	t.Helper()
	for n := int64(1); n <= revisions; n++ {
		seen := make([]definition.Record, len(tables))
		var racers errgroup.Group
		for i, table := range tables {
			racers.Go(func() error {
				if err := table.Define(t.Context(), revision(n, fmt.Sprint("group ", i))); err != nil {
					return err
				}
				records, err := table.Definitions(t.Context())
				seen[i] = records.Of(section)
				return err
			})
		}
		must(t, racers.Wait())
		for i, table := range tables {
			if seen[i].Revision != n {
				t.Fatalf("after defining revision %d, a process read %+v", n, seen[i])
			}
			wantRecord(t, table, seen[0])
			wantRecord(t, tables[0], seen[i])
		}
	}
}

func TestOneOfManyDefinesIsStored(t *testing.T) {
	table, db := migrated(t)
	db.sql("SYSTEM STOP MERGES $db.pinsync_definitions")
	race(t, 4, table, table, db.developers(clickhouse.Config{}), db.developers(clickhouse.Config{}))
	db.want("SELECT count() FROM $db.pinsync_definitions", "4")
}

func TestOldRevisionsMergeAway(t *testing.T) {
	table, db := migrated(t)
	race(t, 3, table, table)
	db.sql("OPTIMIZE TABLE $db.pinsync_definitions FINAL")
	must(t, table.Define(t.Context(), revision(2, "too late")))
	must(t, table.Define(t.Context(), revision(4, "next")))
	db.sql("OPTIMIZE TABLE $db.pinsync_definitions FINAL")
	db.want("SELECT groupArray(Revision) FROM $db.pinsync_definitions", "[4]")
	wantRecord(t, table, revision(4, "next"))
}

func TestARevisionWhoseRowIsGoneCanBeDefinedAgain(t *testing.T) {
	for _, removal := range []string{
		"TRUNCATE TABLE $db.pinsync_definitions",
		"DELETE FROM $db.pinsync_definitions WHERE true",
		"ALTER TABLE $db.pinsync_definitions DELETE WHERE true SETTINGS mutations_sync = 1",
		"DROP TABLE $db.pinsync_definitions SYNC",
	} {
		table, db := migrated(t)
		must(t, table.Define(t.Context(), revision(1, "before")))
		db.sql(removal)
		must(t, table.Migrate(t.Context()))
		wantRecord(t, table, definition.Record{Section: section})
		race(t, 1, table, table, table)
	}
}

func TestADatabaseShowsEveryDefinitionWithNoTableKnown(t *testing.T) {
	db := newDatabase(t)
	_, err := db.Definitions(t.Context())
	wantNotMigrated(t, err)
	table := clickhouse.NewDevelopers(db.DB)
	wantNotMigrated(t, table.Define(t.Context(), revision(1, "group")))

	db.script(table.MigrationSQL())
	want := definition.Records{{Section: `dimensions.'\a`, Revision: 1, Group: "группа\n'"}, revision(1, "group")}
	for _, record := range want {
		must(t, table.Define(t.Context(), record))
	}
	got, err := db.Definitions(t.Context())
	must(t, err)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the records (-want +got):\n%s", diff)
	}
}

func TestOnlyAHostsRowsAreDescribedAsGoCode(t *testing.T) {
	db := open(t, "clickhouse://localhost/stats", clickhouse.Config{}) // Describe does not connect.
	declared, err := clickhouse.NewDeclared(db, "dim")
	must(t, err)
	own, err := clickhouse.NewTable[hostRow](db, clickhouse.TableSpec{Name: "own", KeyColumn: "ID", DDL: "(ID UUID)"})
	must(t, err)
	for store, want := range map[ports.Store]ports.Description{
		clickhouse.NewDevelopers(db): {Place: "stats.dim_developer", Definition: definition.Definition{"table": "dim_developer"}},
		declared:                     {Place: "stats.dim", Definition: definition.Definition{"table": "dim"}},
		own:                          {Place: "stats.own", Definition: definition.Definition{"table": "own", "rows": definition.GoCode}},
	} {
		got, err := store.Describe(t.Context())
		must(t, err)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("the description (-want +got):\n%s", diff)
		}
	}
}

type hostRow struct {
	ID            uuid.UUID
	SourceVersion int64
	UpsertedAt    time.Time
}

func (r hostRow) Key() dimension.Key { return r.ID }

func (r hostRow) Stamp() dimension.Stamp {
	return dimension.Stamp{UpsertedAt: r.UpsertedAt, SourceVersion: r.SourceVersion}
}

func TestClusterOneDefineWinsAcrossReplicas(t *testing.T) {
	for name, prepare := range map[string]func(cluster){
		"on cluster": cluster.migrate,
		"in a Replicated database": func(c cluster) {
			c.sql("CREATE DATABASE $db ON CLUSTER replicas ENGINE = Replicated('/databases/$db', '{shard}', '{replica}')")
			must(c.tb, c.developers(clickhouse.Config{}).Migrate(c.tb.Context()))
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t)
			prepare(c)
			first, second := c.developers(clickhouse.Config{}), c.other.developers(clickhouse.Config{})
			race(t, 5, first, second, first, second)
			c.sql("ALTER TABLE $db.pinsync_definitions DELETE WHERE true SETTINGS mutations_sync = 2")
			c.other.await("SELECT count() FROM $db.pinsync_definitions", "0")
			race(t, 1, first, second, first, second)
		})
	}
}

func TestClusterDefineOverrulesTheUsersProfile(t *testing.T) {
	c := newCluster(t)
	c.migrate()
	table := c.developersAsUserWith("SELECT, INSERT ON $db.*", "SELECT ON system.replicas", "SELECT ON system.replication_queue")
	c.sql("ALTER USER $db SETTINGS insert_deduplicate = 0, async_insert = 1, wait_for_async_insert = 0")
	c.sql("SYSTEM STOP MERGES $db.pinsync_definitions")
	race(t, 3, table, table, table, table)
	c.want("SELECT count() FROM $db.pinsync_definitions", "3")
}

func TestClusterALaggingReplicaShowsNoOldDefinition(t *testing.T) {
	c := newCluster(t)
	c.migrate()
	c.other.sql("SYSTEM STOP FETCHES $db.pinsync_definitions")
	must(t, c.developers(clickhouse.Config{Cluster: stack.ClusterOfReplicas}).Define(t.Context(), revision(1, "group")))
	_, err := c.other.developers(replicas).Definitions(t.Context())
	wantError(t, err, "is behind its replicas")

	c.other.sql("SYSTEM START FETCHES $db.pinsync_definitions")
	wantRecord(t, c.other.developers(clickhouse.Config{}), revision(1, "group"))
}
