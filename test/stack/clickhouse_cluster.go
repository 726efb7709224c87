package stack

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"

	"golang.org/x/sync/errgroup"
)

// The two ways in which the servers of a [ClickHouseCluster] know each other.
const (
	// ClusterOfReplicas is one shard with two replicas.
	ClusterOfReplicas = "replicas"

	// ClusterOfShards is two shards with one replica each. {shard} is 1 on both
	// servers, so a replicated table in it needs {replica} in its path.
	ClusterOfShards = "shards"
)

const clusterClickHouseVersion = "25.8"

// A replica that was killed is read-only until its old session has timed out.
const clickHouseClusterConfig = `
	<interserver_http_host>%[1]s</interserver_http_host>
	<interserver_http_port>%[2]d</interserver_http_port>
	<zookeeper>
		<node><host>%[1]s</host><port>%[3]d</port></node>
		<session_timeout_ms>6000</session_timeout_ms>
	</zookeeper>
	<macros><shard>1</shard><replica>r%[4]d</replica></macros>
	<distributed_ddl><path>/clickhouse/task_queue/ddl</path></distributed_ddl>
	<remote_servers>
		<replicas>
			<shard>
				<internal_replication>true</internal_replication>
				<replica><host>%[1]s</host><port>%[5]d</port></replica>
				<replica><host>%[1]s</host><port>%[6]d</port></replica>
			</shard>
		</replicas>
		<shards>
			<shard><replica><host>%[1]s</host><port>%[5]d</port></replica></shard>
			<shard><replica><host>%[1]s</host><port>%[6]d</port></replica></shard>
		</shards>
	</remote_servers>
`

// ClickHouseCluster is two full ClickHouse servers and their ZooKeeper. Their
// macro {shard} is 1, and {replica} is r1 and r2.
type ClickHouseCluster struct {
	Replicas  [2]*ClickHouse
	ZooKeeper *ZooKeeper
}

// StartClickHouseCluster starts the version that PINSYNC_STACK_CLICKHOUSE_VERSION
// names if that can replicate, and otherwise 25.8. It needs Python and Java, and
// pip and Maven the first time.
func StartClickHouseCluster(ctx context.Context, opts Options) (*ClickHouseCluster, error) {
	version := os.Getenv(clickHouseVersionEnv)
	if clickHouseWheels[version] == "" {
		version = clusterClickHouseVersion
	}
	program, err := wheelProgram(ctx, opts, version)
	if err != nil {
		return nil, fmt.Errorf("start ClickHouse: %w", err)
	}
	c := &ClickHouseCluster{ZooKeeper: new(ZooKeeper)}
	var addrs [2]clickHouseAddrs
	var interserver [2]netip.AddrPort
	err = assignAddrs(ctx, &c.ZooKeeper.addr,
		&addrs[0].native, &addrs[0].http, &interserver[0], &addrs[1].native, &addrs[1].http, &interserver[1])
	if err != nil {
		return nil, fmt.Errorf("start ClickHouse: %w", err)
	}
	// First, because a server that finds no ZooKeeper waits seconds to try again.
	if err := c.ZooKeeper.begin(ctx, opts); err != nil {
		return nil, err
	}
	group, ctx := errgroup.WithContext(ctx)
	for i := range c.Replicas {
		c.Replicas[i] = newClickHouse(addrs[i])
		server := clickHouseServer{program: program, addrs: addrs[i], client: c.Replicas[i], cluster: fmt.Sprintf(clickHouseClusterConfig,
			loopback, interserver[i].Port(), c.ZooKeeper.addr.Port(), i+1, addrs[0].native.Port(), addrs[1].native.Port())}
		group.Go(func() error { return c.Replicas[i].open(ctx, "ClickHouse", server.launch) })
	}
	if err := group.Wait(); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// DSN returns the URL of a database with both servers as its hosts.
func (c *ClickHouseCluster) DSN(database string) string {
	both := c.Replicas[0].native
	both.Host += "," + c.Replicas[1].native.Host
	return withDatabase(both, database)
}

// Close ends the servers and removes their data.
func (c *ClickHouseCluster) Close() error {
	return errors.Join(c.Replicas[0].Close(), c.Replicas[1].Close(), c.ZooKeeper.Close())
}
