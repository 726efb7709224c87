package stack_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/test/stack"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestClickHouseClusterReplicatesAcrossRestarts(t *testing.T) {
	stacktest.NeedCluster(t)
	cluster := startOwn(t, stack.StartClickHouseCluster, stack.Options{})
	first, second := cluster.Replicas[0], cluster.Replicas[1]
	query(t, first, "CREATE TABLE t ON CLUSTER replicas (n UInt64) ENGINE = ReplicatedMergeTree('/t/{shard}', '{replica}') ORDER BY n")
	if got := query(t, first, "SELECT getMacro('replica') AS r FROM cluster(shards, system.one) ORDER BY r"); got != "r1\nr2" {
		t.Errorf("the shards are %q, want r1 and r2", got)
	}

	check(t, second.Freeze())
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := second.Query(ctx, "SELECT 1"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a frozen server gave %v, want silence", err)
	}

	check(t, second.Kill())
	query(t, first, "INSERT INTO t VALUES (42)")
	check(t, cluster.ZooKeeper.Kill())
	check(t, cluster.ZooKeeper.Start(t.Context()))
	check(t, second.Start(t.Context()))
	stacktest.Eventually(t, "the row on the second replica", func() bool { return query(t, second, "SELECT n FROM t") == "42" })
}
