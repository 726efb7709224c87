//go:build pgbouncer

package acceptance

import (
	"fmt"
	"net/url"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/pin-chessboard/pinsync/test/stack"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

func TestTwoInstancesMigrateAndRelayThroughPgBouncer(t *testing.T) {
	s := newSite(t, layout{noClickHouse: true, notMigrated: true, partitions: map[string]int32{cities: 2}})
	bouncer, err := stack.StartPgBouncer(t.Context(), stacktest.Postgres(t))
	must(t, err)
	t.Cleanup(func() { must(t, bouncer.Close()) })
	direct, err := url.Parse(s.setting(postgresDSN))
	must(t, err)
	s.set(postgresDSN + "=" + bouncer.DSN(direct.Path[1:]) + "&tcp_user_timeout=9000")

	var hosts errgroup.Group
	for range 2 {
		hosts.Go(func() error { return s.binary.Command(t.Context(), s.settings, "migrate").Run() })
	}
	must(t, hosts.Wait())
	s.wantRows("SELECT name FROM pinsync_migrations ORDER BY name", "outbox_1", "projects_1", "replica_1", "replica_2", "replica_3", "replica_4", "replica_5", "replica_6", "replica_7", "replica_8")

	s.addProjects(1, 2500, 1, "0") // over a page, so through a cursor
	s.addProjects(2501, 2510, 2, "0")
	instances := []*instance{s.start(), s.start()}
	s.awaitMembers(cities, 2)
	for version := 1; version <= 4; version++ {
		s.consume(city(1, fmt.Sprint(version), version), inPartition(1, city(2, fmt.Sprint(version), version)))
	}
	s.wantRows("SELECT DISTINCT city_name, version FROM projects", "4|5")
	s.wantVersionsInOrder(2)
	s.run(0, "verify", "handbook")
	for _, in := range instances {
		equal(t, "failures", in.logged("failed", "error"), nil)
	}
}
