package stack

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
)

const (
	zooKeeperVersion = "3.9.4"

	// The short tick lets a session be short, and the log need not reserve 64 MB.
	zooKeeperConfig = `dataDir=data
clientPortAddress=%s
clientPort=%d
tickTime=500
maxSessionTimeout=30000
preAllocSize=1024
admin.enableServer=false
`
)

var zooKeeperJars = jars("zookeeper-"+zooKeeperVersion, "ZooKeeper "+zooKeeperVersion,
	"org.apache.zookeeper:zookeeper:"+zooKeeperVersion,
	// The server needs these two, and leaves it to its distribution to bring them.
	"io.dropwizard.metrics:metrics-core:4.1.12.1", "org.xerial.snappy:snappy-java:1.1.10.5")

// ZooKeeper is the one node through which a [ClickHouseCluster] replicates.
type ZooKeeper struct {
	lifecycle

	addr netip.AddrPort
}

// Addr returns the server's host:port.
func (z *ZooKeeper) Addr() string { return z.addr.String() }

func (z *ZooKeeper) begin(ctx context.Context, opts Options) error {
	java, err := newJVM(ctx, opts, zooKeeperJars)
	if err != nil {
		return fmt.Errorf("start ZooKeeper: %w", err)
	}
	return z.open(ctx, "ZooKeeper", func(ctx context.Context, dir string) (instance, error) {
		path := filepath.Join(dir, "zoo.cfg")
		if err := os.WriteFile(path, fmt.Appendf(nil, zooKeeperConfig, loopback, z.addr.Port()), 0o600); err != nil {
			return nil, err
		}
		return java.command(dir, "org.apache.zookeeper.server.ZooKeeperServerMain", path).serve(ctx, z.ping)
	})
}

func (z *ZooKeeper) ping(ctx context.Context) error {
	var dialer net.Dialer
	conn, err := dialer.DialContext(ctx, "tcp", z.Addr())
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if _, err := io.WriteString(conn, "srvr"); err != nil {
		return err
	}
	status, err := io.ReadAll(conn)
	if !strings.Contains(string(status), "Mode:") {
		return errors.Join(err, fmt.Errorf("not serving: %s", status))
	}
	return nil
}
