package clickhouse_test

import (
	"errors"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestClusterFailover(t *testing.T) {
	c := ownCluster(t)
	c.migrate()
	table, first, second := c.onBoth(replicas), c.servers.Replicas[0], c.servers.Replicas[1]
	insertSoon := func(n int) {
		t.Helper()
		rows := newDevelopers(n)
		stacktest.Eventually(t, "an insert", func() bool { return table.Insert(t.Context(), rows) == nil })
	}
	wantFurthest := func(want int64) {
		t.Helper()
		furthest, err := table.FurthestPositions(t.Context(), "group")
		if must(t, err); furthest == nil || furthest[onlyPartition] != want {
			t.Fatalf("the furthest positions are %v, want %d", furthest, want)
		}
	}
	consume(t, table, 5, 5)
	awaitOffset(t, c.other.developers(replicas), 5)

	t.Log("the first host falls silent, and the second has all the rows")
	must(t, first.Freeze())
	insertSoon(5)
	must(t, table.SavePositions(t.Context(), "group", event.Positions{onlyPartition: 10}))
	must(t, first.Thaw())
	awaitOffset(t, c.developers(replicas), 10)

	t.Log("the second dies with rows that the first has not fetched")
	c.sql("SYSTEM STOP FETCHES $db.dim_developer")
	consume(t, table, 5, 15)
	must(t, table.Insert(t.Context(), newDevelopers(5)))
	c.await("SELECT max(NextOffset) FROM $db.pinsync_positions", "15")
	must(t, second.Kill())
	c.sql("SYSTEM START FETCHES $db.dim_developer")
	wantOffset(t, table, 5)
	wantFurthest(15)
	_ = table.SavePositions(t.Context(), "group", event.Positions{{Topic: "dead letters"}: 1}) // It must not take the warning.
	wantError(t, table.SavePositions(t.Context(), "group", event.Positions{onlyPartition: 20}), "another server has taken over")

	t.Log("it is given up, and its parts with it")
	stacktest.Eventually(t, "the replica to be dropped", func() bool {
		_, err := first.Query(t.Context(), "SYSTEM DROP REPLICA '1-r2' FROM DATABASE "+c.name)
		return err == nil
	})
	c.await("SELECT count() FROM system.replication_queue WHERE table = 'dim_developer' AND type = 'GET_PART'", "0")
	wantOffset(t, table, 0)
	wantFurthest(0)
	wantError(t, table.SavePositions(t.Context(), "group", event.Positions{onlyPartition: 20}), "given up")
	consume(t, table, 20, 20)
	wantOffset(t, table, 20)

	t.Log("without ZooKeeper the store is down")
	must(t, c.servers.ZooKeeper.Kill())
	stacktest.Eventually(t, "CheckShape to fail", func() bool { return errors.Is(table.CheckShape(t.Context()), ports.ErrUnavailable) })
	must(t, c.servers.ZooKeeper.Start(t.Context()))
	insertSoon(1)
}
