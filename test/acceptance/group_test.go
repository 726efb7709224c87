package acceptance

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

const (
	foreignMember  = "another program is consuming in it"
	foreignOffsets = "another program has committed its offsets"
)

func TestAnotherProgramKeepsItsGroupUntilItIsAdopted(t *testing.T) {
	onEachFeed(t, layout{notMigrated: true}, func(f feed) {
		var read atomic.Int64
		count := func(*kgo.Record) error { //nolint:unparam // it is the old consumer's store
			read.Add(1)
			return nil
		}
		stop := f.startOldConsumer(f.source, count)
		produced := 1
		f.consume(f.events(1, 1)...)
		in := f.start()

		// restart has the old consumer miss an event while meanwhile runs, and then read it.
		restart := func(meanwhile func()) {
			f.Helper()
			equal(f.T, "members", f.clients(f.source), []string{"rdkafka"})
			stop()
			produced++
			f.produce(f.events(produced, produced)...)
			meanwhile()
			equal(f.T, "members while it is stopped", f.clients(f.source), nil)
			equal(f.T, "its offsets", f.committed(f.source), int64(produced-1))
			stop = f.startOldConsumer(f.source, count)
			f.awaitCommitted(f.source)
			equal(f.T, "events that it has read", read.Load(), int64(produced))
		}

		in.awaitRefusal("migrate")
		restart(func() { in.awaitIdleness(f.lagGauge) })

		f.run(0, "migrate")
		in.awaitRefusal(foreignMember)
		f.contains(printed(f.run(1, "migrate", "--check")), foreignMember)
		restart(func() { in.awaitRefusal(foreignOffsets) })

		// Positions that a command has written are no claim on the group.
		in.stop()
		restart(func() {
			f.run(0, "rebuild", f.stream)
			f.contains(printed(f.run(1, "migrate", "--check")), foreignOffsets, "migrate --adopt")
			in = f.start()
			in.awaitRefusal(foreignOffsets)
		})

		stop()
		f.run(0, "migrate", "--adopt")
		in.awaitReady()
		f.consume(f.events(produced+1, produced+1)...)
		equal(f.T, "rows", f.rows(), produced+1)
	})
}

func TestASecondServiceIsToldToGetItsOwnGroup(t *testing.T) {
	first := newSite(t, layout{noClickHouse: true, partitions: map[string]int32{cities: 2}})
	spread := func(n int) *kgo.Record { return inPartition(n%2, city(n, "City", 1)) }
	running := first.start()
	first.consume(spread(1), spread(2))

	others := map[string]*site{
		"schema":   first.shell("PINSYNC_POSTGRES_SCHEMA=billing"),
		"database": first.shell(postgresDSN + "=" + stacktest.PostgresDSN(t)),
	}
	var waiting []*instance
	for _, second := range others {
		second.run(0, "migrate")
		in := second.start("handbook")
		in.awaitRefusal("its own group")
		waiting = append(waiting, in)
	}
	first.consume(spread(3), spread(4))
	first.wantRows(countCities, "4")
	for _, in := range waiting {
		in.stop()
	}

	// The group is still the first one's while that is down.
	running.stop()
	first.produce(spread(5))
	for _, second := range others {
		in := second.start("handbook")
		in.awaitRefusal("its own group")
		in.stop()
	}
	equal(t, "the first one's offsets", first.committed(cities), 4)
	first.start().awaitReady()
	first.wantRows(countCities, "5")

	for name, second := range others {
		second.set("PINSYNC_HANDBOOK_GROUP=" + first.topic(name))
		second.start("handbook").awaitReady()
		second.run(0, "get", "city", "1", "2", "3", "4", "5")
	}
}

// TestUpgradeGoesOnWithWhatEachReleaseStored shows the same of an upgraded deployment.
func TestACopyKeepsItsGroupWithNoExtraStep(t *testing.T) {
	s := newSite(t, layout{})
	restoreEmptyReplica := s.backUp()
	version := 0
	wantToConsume := func() {
		t.Helper()
		version++
		name := fmt.Sprint("Version ", version)
		in := s.start()
		s.produce(city(1, name, version), developer(1, name, version))
		s.awaitRows("SELECT name FROM handbook_cities", name)
		s.awaitDevelopers(developerNames, name)
		s.awaitCommitted(cities, developers)
		in.stop()
	}
	wantToConsume()
	restoreReplica := s.backUp()
	restoreDimension := s.backUpClickHouse()
	wantToConsume()

	t.Log("an operator resets the offsets")
	s.commit(cities, 1)
	s.commit(developers, 1)
	wantToConsume()

	t.Log("the stores are restored")
	restoreReplica()
	restoreDimension()
	wantToConsume()

	t.Log("the replica is restored to before its first run")
	restoreEmptyReplica()
	wantToConsume()

	t.Log("the stores are made again")
	s.exec("DROP SCHEMA chessboard CASCADE")
	s.clickHouse("DROP DATABASE {db} SYNC")
	s.clickHouse("CREATE DATABASE {db}")
	s.run(0, "migrate")
	wantToConsume()
}
