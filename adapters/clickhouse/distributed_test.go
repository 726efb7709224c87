package clickhouse_test

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/test/stack"
)

const developerColumns = `(DeveloperId UUID, Name String, LegalName Nullable(String), Status LowCardinality(String),
	LogoFileId Nullable(UUID), SourceVersion Int64, UpsertedAt DateTime64(9, 'UTC'))`

// distribute makes dim_developer a Distributed table, with those arguments after the table's name.
func (c cluster) distribute(over, engine, sharding string) {
	c.sql("CREATE DATABASE IF NOT EXISTS $db ON CLUSTER " + over)
	c.sql("CREATE TABLE IF NOT EXISTS $db.local ON CLUSTER " + over + " " + developerColumns + " ENGINE = " + engine + " ORDER BY DeveloperId")
	c.sql("CREATE OR REPLACE TABLE $db.dim_developer ON CLUSTER " + over + " AS $db.local ENGINE = Distributed(" + over + ", $db, local" + sharding + ")")
}

const plain = "ReplacingMergeTree(UpsertedAt)"

func TestClusterADistributedTableHasStoredWhatItAcknowledges(t *testing.T) {
	c := newCluster(t)
	c.distribute(stack.ClusterOfShards, plain, ", cityHash64(DeveloperId)")
	c.sql("SYSTEM STOP DISTRIBUTED SENDS $db.dim_developer")
	table := c.developers(clickhouse.Config{Cluster: stack.ClusterOfShards})
	must(t, table.Adopt(t.Context()))

	rows := newDevelopers(200)
	must(t, table.Insert(t.Context(), rows))
	here, _ := strconv.Atoi(c.sql("SELECT count() FROM $db.local"))
	if there := c.other.sql("SELECT count() FROM $db.local"); here == 0 || here == len(rows) || there != fmt.Sprint(len(rows)-here) {
		t.Fatalf("the shards hold %d and %s rows", here, there)
	}
	for i := range rows {
		rows[i].Name = "Repaired"
	}
	must(t, table.Insert(t.Context(), rows))
	wantLatest(t, table, rows...)
	if n, err := scanCount(t.Context(), table); n != len(rows) || err != nil {
		t.Errorf("scanned %d rows, with the error %v", n, err)
	}
	c.other.want("SELECT countIf(Name = 'Repaired') FROM $db.dim_developer_latest", "200")
	consume(t, table, 1, 7)
	awaitOffset(t, c.other.developers(clickhouse.Config{}), 7)

	c.sql("ALTER TABLE $db.local ON CLUSTER shards ADD CONSTRAINT named CHECK Name != 'Repaired'")
	wantRefused(t, table.Insert(t.Context(), rows), "named")
	if defects, err := table.Screen(t.Context(), rows); len(defects) != len(rows) || err != nil {
		t.Errorf("found %d defects, with the error %v", len(defects), err)
	}

	declared, err := clickhouse.NewDeclared(open(t, c.server.DSN(c.name), clickhouse.Config{}), "dim_developer")
	must(t, err)
	must(t, declared.Migrate(t.Context()))
}

func TestClusterATableThatIsShardedOtherwiseIsRefused(t *testing.T) {
	c := newCluster(t)
	for _, key := range []string{"", ", rand()", ", cityHash64(Name)", ", cityHash64(DeveloperId, SourceVersion)", ", cityHash64(DeveloperId) + rand()"} {
		c.distribute(stack.ClusterOfShards, plain, key)
		table := c.developers(clickhouse.Config{})
		wantError(t, table.Adopt(t.Context()), "shard it by its key alone")
		wantError(t, table.Insert(t.Context(), newDevelopers(1)), "shard it by its key alone")
	}
}

func TestClusterADistributedTableOverReplicasThatDoNotReplicateIsRefused(t *testing.T) {
	c := newCluster(t)
	c.distribute(stack.ClusterOfReplicas, plain, ", cityHash64(DeveloperId)")
	table := c.developers(replicas)
	wantError(t, table.Adopt(t.Context()), "has 2 replicas")
	wantError(t, table.Insert(t.Context(), newDevelopers(1)), "has 2 replicas")
}

func TestClusterAPositionCountsOnlyInTheShardThatHasItsRows(t *testing.T) {
	c := newCluster(t)
	c.sql("CREATE DATABASE $db ON CLUSTER replicas")
	c.sql("CREATE TABLE $db.dim_developer ON CLUSTER replicas " + developerColumns +
		" ENGINE = ReplicatedReplacingMergeTree('/$db/{replica}', 'only', UpsertedAt) ORDER BY DeveloperId")
	must(t, c.developers(clickhouse.Config{Cluster: stack.ClusterOfReplicas}).Adopt(t.Context()))
	first, second := c.developers(clickhouse.Config{}), c.other.developers(clickhouse.Config{})

	// A position that names no shard counts until its server saves the next.
	c.sql(`INSERT INTO $db.pinsync_positions (DimensionTable, ConsumerGroup, SourceTopic, SourceTopicId, NextOffset)
		SELECT 'dim_developer/at-' || toString(serverUUID()), 'group', 'developers', '` + uuid.Max.String() + `', 2`)
	wantOffset(t, first, 2)
	consume(t, first, 3, 5)
	c.other.await("SELECT count() FROM $db.pinsync_positions FINAL", "2")
	wantOffset(t, second, 0)
	consume(t, second, 1, 1)
	c.await("SELECT count() FROM $db.pinsync_positions FINAL", "3")
	wantOffset(t, first, 5)
	wantOffset(t, second, 1)
}

func TestClusterAScanWaitsForEachReplicaBehindADistributedTable(t *testing.T) {
	c := newCluster(t)
	c.distribute(stack.ClusterOfReplicas, "ReplicatedReplacingMergeTree('/$db', '{replica}', UpsertedAt)", ", cityHash64(DeveloperId)")
	must(t, c.developers(clickhouse.Config{Cluster: stack.ClusterOfReplicas}).Adopt(t.Context()))
	c.other.sql("SYSTEM STOP FETCHES $db.local")
	table := c.developers(clickhouse.Config{Timeout: 3 * time.Second})
	must(t, table.Insert(t.Context(), newDevelopers(5)))
	_, err := scanCount(t.Context(), table)
	wantError(t, err, "local on r2")
	c.other.sql("SYSTEM START FETCHES $db.local")
	if n, err := scanCount(t.Context(), c.developers(clickhouse.Config{})); n != 5 || err != nil {
		t.Errorf("scanned %d rows, with the error %v", n, err)
	}
}
