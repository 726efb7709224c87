package clickhouse_test

import (
	"context"
	"fmt"
	"net/url"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/test/stack"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

// cluster is a test's own database on two servers. Its own methods reach the first.
type cluster struct {
	database
	other   database
	servers *stack.ClickHouseCluster
}

// newCluster returns one on the shared servers, which the test must leave running.
func newCluster(t *testing.T) cluster {
	t.Helper()
	c := clusterOn(t, stacktest.ClickHouseCluster(t))
	t.Cleanup(func() {
		c.sql("DROP DATABASE IF EXISTS $db SYNC")
		c.other.sql("DROP DATABASE IF EXISTS $db SYNC")
	})
	return c
}

// ownCluster returns one on servers that the test may stop.
func ownCluster(t *testing.T) cluster {
	t.Helper()
	stacktest.NeedCluster(t)
	servers, err := stack.StartClickHouseCluster(t.Context(), stack.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, servers.Close()) })
	return clusterOn(t, servers)
}

func clusterOn(t *testing.T, servers *stack.ClickHouseCluster) cluster {
	name := stacktest.Name(t)
	return cluster{
		database: database{tb: t, server: servers.Replicas[0], name: name},
		other:    database{tb: t, server: servers.Replicas[1], name: name},
		servers:  servers,
	}
}

// replicas is patient enough for a slow machine. A replica that lags is given up on within 1 s.
var replicas = clickhouse.Config{Cluster: stack.ClusterOfReplicas, Timeout: 6 * time.Second}

// developers reaches the table on d's server alone.
func (d database) developers(config clickhouse.Config) *developers {
	return clickhouse.NewDevelopers(open(d.tb, d.server.DSN(d.name), config))
}

// onBoth reaches the table with both servers in the DSN.
func (c cluster) onBoth(config clickhouse.Config) *developers {
	return clickhouse.NewDevelopers(open(c.tb, c.servers.DSN(c.name), config))
}

// developersAsUserWith reaches the table as a new user, who is named like the database.
func (c cluster) developersAsUserWith(grants ...string) *developers {
	c.tb.Helper()
	c.sql("CREATE USER $db IDENTIFIED BY 'secret'")
	c.tb.Cleanup(func() { c.sql("DROP USER $db") })
	for _, grant := range grants {
		c.sql("GRANT " + grant + " TO $db")
	}
	dsn, err := url.Parse(c.server.DSN(c.name))
	must(c.tb, err)
	dsn.User = url.UserPassword(c.name, "secret")
	return clickhouse.NewDevelopers(open(c.tb, dsn.String(), clickhouse.Config{}))
}

// migrate makes replicated tables.
func (c cluster) migrate() {
	c.tb.Helper()
	must(c.tb, c.developers(clickhouse.Config{Cluster: stack.ClusterOfReplicas}).Migrate(c.tb.Context()))
}

func (d database) await(statement, want string) {
	d.tb.Helper()
	stacktest.Eventually(d.tb, statement+" to give "+want, func() bool { return d.sql(statement) == want })
}

var onlyPartition = event.Partition{Topic: "developers", TopicID: uuid.Max}

// consume stores n more rows and then the position after them, as a stream does.
func consume(t *testing.T, table *developers, n int, to int64) {
	t.Helper()
	must(t, table.Insert(t.Context(), newDevelopers(n)))
	must(t, table.SavePositions(t.Context(), "group", event.Positions{onlyPartition: to}))
}

func awaitOffset(t *testing.T, table *developers, want int64) {
	t.Helper()
	stacktest.Eventually(t, fmt.Sprint("the position ", want), func() bool {
		positions, err := table.Positions(t.Context(), "group")
		return err == nil && positions[onlyPartition] == want
	})
}

func wantOffset(t *testing.T, table *developers, want int64) {
	t.Helper()
	positions, err := table.Positions(t.Context(), "group")
	if must(t, err); positions[onlyPartition] != want {
		t.Fatalf("the position is %d, want %d", positions[onlyPartition], want)
	}
}

func scanCount(ctx context.Context, table *developers) (n int, err error) {
	err = table.Scan(ctx, dimension.Shard{}, func(rows []dimension.Developer) error {
		n += len(rows)
		return nil
	})
	return n, err
}
