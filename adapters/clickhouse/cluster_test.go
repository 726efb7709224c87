package clickhouse_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/test/stack"
)

const engines = "SELECT groupArray(engine) FROM (SELECT engine FROM system.tables WHERE database = '$db' ORDER BY name)"

func TestClusterMigrateMakesReplicatedTables(t *testing.T) {
	for name, prepare := range map[string]func(cluster) clickhouse.Config{
		"on cluster": func(cluster) clickhouse.Config { return clickhouse.Config{Cluster: stack.ClusterOfReplicas} },
		"on shards":  func(cluster) clickhouse.Config { return clickhouse.Config{Cluster: stack.ClusterOfShards} },
		"in a Replicated database": func(c cluster) clickhouse.Config {
			c.sql("CREATE DATABASE $db ON CLUSTER replicas ENGINE = Replicated('/databases/$db', '{shard}', '{replica}')")
			return clickhouse.Config{}
		},
		"by its printed SQL": func(c cluster) clickhouse.Config {
			c.script(c.developers(replicas).MigrationSQL())
			return clickhouse.Config{}
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t)
			config := prepare(c)
			table := c.onBoth(config)
			for _, on := range []*developers{table, table, c.other.developers(config)} {
				must(t, on.Migrate(t.Context()))
				if warnings, err := on.Warnings(t.Context()); len(warnings) > 0 || err != nil {
					t.Errorf("got the warnings %q and the error %v", warnings, err)
				}
			}
			c.other.want(engines, "['ReplicatedReplacingMergeTree','View','ReplicatedReplacingMergeTree','ReplicatedReplacingMergeTree','ReplicatedReplacingMergeTree']")
			consume(t, table, 10, 10)
			must(t, table.Record(t.Context(), "group", []ledger.Entry{ledger.Resolve(event.Origin{Topic: "developers"}, event.Discarded)}))
			awaitOffset(t, c.other.developers(config), 10)
			c.other.want("SELECT count() FROM $db.dim_developer_latest", "10")
			c.other.await("SELECT count() FROM $db.pinsync_ledger", "1")
		})
	}
}

func TestClusterPlainTablesAreNamed(t *testing.T) {
	c := newCluster(t)
	table := c.developers(clickhouse.Config{})
	must(t, table.Migrate(t.Context()))
	warnings, err := table.Warnings(t.Context())
	must(t, err)
	if len(warnings) != 1 || !strings.Contains(warnings[0].Text, "dim_developer, pinsync_positions, pinsync_ledger, pinsync_definitions") {
		t.Errorf("got the warnings %q", warnings)
	}
	wantError(t, c.developers(replicas).Migrate(t.Context()), "is not replicated, so the rest of the cluster replicas")
	wantError(t, c.developers(clickhouse.Config{Quorum: 2}).Insert(t.Context(), newDevelopers(1)), "no insert can have the quorum of 2")
	c.other.want(engines, "[]")
}

func TestClusterANewReplicaJoinsByMigrate(t *testing.T) {
	c := newCluster(t)
	c.migrate()
	c.other.sql("DROP DATABASE $db SYNC")
	consume(t, c.developers(replicas), 10, 10)
	must(t, c.other.developers(clickhouse.Config{Cluster: stack.ClusterOfReplicas}).Migrate(t.Context()))
	c.other.await("SELECT count() FROM $db.dim_developer", "10")
	awaitOffset(t, c.other.developers(replicas), 10)
}

func TestClusterALaggingReplicaClaimsNoRowThatItLacks(t *testing.T) {
	c := newCluster(t)
	c.migrate()
	first, second := c.developers(replicas), c.other.developers(replicas)
	consume(t, second, 5, 5)
	awaitOffset(t, first, 5)
	c.other.sql("SYSTEM STOP FETCHES $db.dim_developer")
	consume(t, first, 5, 10)
	c.other.await("SELECT max(NextOffset) FROM $db.pinsync_positions", "10")

	wantOffset(t, second, 5)
	_, err := scanCount(t.Context(), c.other.developers(clickhouse.Config{Timeout: 2 * time.Second}))
	wantError(t, err, "is behind its replicas")

	c.other.sql("SYSTEM START FETCHES $db.dim_developer")
	if n, err := scanCount(t.Context(), c.other.developers(clickhouse.Config{})); n != 10 || err != nil {
		t.Errorf("scanned %d rows, with the error %v", n, err)
	}
	awaitOffset(t, second, 10)
}

func TestClusterPositionsOfTwoServersSurviveAMerge(t *testing.T) {
	c := newCluster(t)
	c.migrate()
	tables := []*developers{c.developers(replicas), c.other.developers(replicas)}
	for i, offset := range []int64{5, 10, 15, 3, 4} {
		consume(t, tables[i%2], 1, offset)
		for _, d := range []database{c.database, c.other} {
			d.sql("SYSTEM SYNC REPLICA $db.pinsync_positions")
		}
		c.sql("OPTIMIZE TABLE $db.pinsync_positions FINAL SETTINGS alter_sync = 2")
		awaitOffset(t, tables[0], offset)
		awaitOffset(t, tables[1], offset)
	}
}

func TestClusterAQuorumWaitsForTheOtherReplica(t *testing.T) {
	c := newCluster(t)
	c.migrate()
	must(t, c.developers(clickhouse.Config{Quorum: 2}).Insert(t.Context(), newDevelopers(5)))
	c.other.want("SELECT count() FROM $db.dim_developer", "5")

	c.other.sql("SYSTEM STOP FETCHES $db.dim_developer")
	err := c.developers(clickhouse.Config{Quorum: 2, Timeout: 3 * time.Second}).Insert(t.Context(), newDevelopers(5))
	if !errors.Is(err, ports.ErrUnavailable) {
		t.Errorf("got %v, want ports.ErrUnavailable", err)
	}
}

func TestClusterADroppedTableStartsAgain(t *testing.T) {
	c := newCluster(t)
	c.migrate()
	table := c.developers(replicas)
	consume(t, table, 5, 5)
	c.sql("DROP TABLE $db.dim_developer ON CLUSTER replicas SYNC")
	c.migrate()
	wantOffset(t, table, 0)
}

func TestClusterAPlainTableBesideReplicatedPositionsKeepsItsOwn(t *testing.T) {
	c := newCluster(t)
	c.migrate()
	c.sql("DROP TABLE $db.dim_developer ON CLUSTER replicas SYNC")
	c.sql("CREATE TABLE $db.dim_developer ON CLUSTER replicas " + developerColumns + " ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY DeveloperId")
	consume(t, c.developers(clickhouse.Config{}), 5, 5)
	c.other.await("SELECT max(NextOffset) FROM $db.pinsync_positions", "5")
	other := c.other.developers(clickhouse.Config{})
	wantOffset(t, other, 0)
	if furthest, err := other.FurthestPositions(t.Context(), "group"); len(furthest) > 0 || err != nil {
		t.Errorf("the furthest positions are %v, with the error %v", furthest, err)
	}
}

func TestClusterAReplicatedTableNeedsTheRightToSeeItsReplicas(t *testing.T) {
	c := newCluster(t)
	c.migrate()
	table := c.developersAsUserWith("SELECT, INSERT ON $db.*")
	for _, grant := range []string{"SELECT ON system.replicas", "SELECT ON system.replication_queue"} {
		wantError(t, table.CheckShape(t.Context()), grant)
		_, err := table.Positions(t.Context(), "group")
		wantError(t, err, grant)
		c.sql("GRANT " + grant + " TO $db")
	}
	must(t, table.CheckShape(t.Context()))
}
