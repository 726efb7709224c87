package acceptance

import (
	"fmt"
	"syscall"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

const shortSession = "PINSYNC_KAFKA_SESSION_TIMEOUT=3s"

func twoPartitions(t *testing.T, topic string) *site {
	t.Helper()
	return newSite(t, layout{noPostgres: topic == developers, noClickHouse: topic == cities, partitions: map[string]int32{topic: 2}})
}

func TestDeadLetterDoesNotMoveTheOffsetPastAnInsertThatFails(t *testing.T) {
	s := developerSite(t)
	s.set(shortSession, "PINSYNC_DEVELOPER_FLUSH_AFTER=1h")
	in := s.start()
	s.consume(series(1000, func(i int) *kgo.Record { return developer(1000+i, "N", 1) })...)
	s.clickHouse("ALTER TABLE {db}.dim_developer MODIFY SETTING parts_to_throw_insert = 1")
	s.produce(append(series(999, func(i int) *kgo.Record { return developer(i, "N", 1) }), emptyGUID())...)
	s.eventually("the dead letter", func() bool { return s.end(developerLetters) == 1 })
	in.kill()
	equal(t, "offset", s.committed(developers), 1000)

	s.clickHouse("ALTER TABLE {db}.dim_developer RESET SETTING parts_to_throw_insert")
	s.start()
	s.awaitCommitted(developers)
	s.wantDimension(countDevelopers, "1999")
	equal(t, "letters listed", s.status().Streams[0].DeadLetters, 1)
}

func TestOutageLongerThanTheRebalanceTimeoutWhileAMemberJoinsAndLeaves(t *testing.T) {
	const rebalanceTimeout = 3 + 2 // seconds: the session's and a call's
	s := twoPartitions(t, cities)
	s.set(shortSession, "PINSYNC_KAFKA_TIMEOUT=2s")
	direct := s.setting(postgresDSN)
	link := s.behindLink(postgresDSN)
	first := s.start()
	s.consume(city(1, "N", 1))

	link.Cut()
	s.produce(series(100, func(i int) *kgo.Record { return inPartition(i%2, city(i, "N", 2)) })...)
	first.awaitRetries()
	s.set(postgresDSN + "=" + direct) // An instance joins only once it has reached its store.
	second := s.start()
	s.awaitMembers(cities, 2)
	first.awaitAbove(rebalanceTimeout, "chessboard_handbook_sync_lag_seconds")
	second.stop()
	s.awaitMembers(cities, 1)

	s.heal(link)
	s.awaitCommitted(cities)
	s.wantRows(countCities+" WHERE replica_version = 2", "100")
	equal(t, "letters", s.end(letters), 0)
}

func TestPausedPartitionThatMovesAwayAndComesBackIsConsumed(t *testing.T) {
	s := twoPartitions(t, cities)
	mend := s.trigger("INSERT ON handbook_cities", "RAISE 'not now' USING ERRCODE = 'object_in_use'")
	s.produce(city(1, "N", 1), inPartition(1, city(2, "N", 1)))
	first := s.start()
	first.awaitRetries()
	second := s.start()
	s.awaitMembers(cities, 2)
	second.awaitRetries()
	second.stop()

	mend()
	s.consume(city(3, "N", 1), inPartition(1, city(4, "N", 1)))
	s.wantRows(countCities, "4")
}

func TestMemberJoinsWhileABatchFillsAndSIGTERMStoresHalfABatch(t *testing.T) {
	s := twoPartitions(t, developers)
	s.set("PINSYNC_DEVELOPER_FLUSH_AFTER=1h", "PINSYNC_DEVELOPER_BATCH_SIZE=100")
	events := series(250, func(i int) *kgo.Record { return inPartition(i%2, developer(i, "N", 1)) })
	first := s.start()
	s.consume(events[:200]...) // Full batches show that it is fetching from both partitions.
	s.produce(events[200:]...)
	second := s.start()
	s.awaitMembers(developers, 2)
	equal(t, "offset before SIGTERM", s.committed(developers), 200)

	first.stop()
	second.stop()
	if s.committed(developers) == 200 {
		t.Error("SIGTERM stored nothing of the batches in hand")
	}
	s.wantDimension(countDevelopers, fmt.Sprint(s.committed(developers)))
}

func TestSIGTERMInterruptsABackoffAndCommitsNothing(t *testing.T) {
	s := handbookSite(t)
	s.set("PINSYNC_RETRY_MIN=1h", "PINSYNC_RETRY_MAX=1h")
	s.trigger("INSERT ON handbook_cities", "RAISE 'not now' USING ERRCODE = 'object_in_use'")
	s.produce(city(1, "N", 1))
	in := s.start()
	in.awaitLog("not now")
	in.stop()
	equal(t, "offset", s.committed(cities), 0)
}

func TestKilledInstancesPartitionsMoveToTheOther(t *testing.T) {
	s := twoPartitions(t, cities)
	s.set(shortSession)
	doomed := s.start()
	s.start()
	s.awaitMembers(cities, 2)
	doomed.kill()
	s.consume(city(1, "N", 1), inPartition(1, city(2, "N", 1)))
	s.wantRows(countCities, "2")
}

// withAndWithoutARow runs test on a site that stores city 1 at version 4, and on one that does not.
func withAndWithoutARow(t *testing.T, test func(*site)) {
	t.Parallel()
	for name, rows := range map[string]int{"row stored": 1, "no row yet": 0} {
		t.Run(name, func(t *testing.T) {
			s := handbookSite(t)
			s.addProjects(1, 1, 1, "Four")
			s.exec("INSERT INTO handbook_cities (id, name, replica_version) SELECT 1, 'Four', 4 LIMIT %d", rows)
			test(s)
			s.wantRows(allCities, "1|Six|6")
			s.wantRows("SELECT city_name FROM projects", "Six")
			events := s.published()
			equal(t, "the last event's name", events[len(events)-1].CityName, "Six")
			equal(t, "letters", s.end(letters), 0)
		})
	}
}

func TestFrozenOwnerOfVersion5WakesAfterItsSuccessorApplied6(t *testing.T) {
	withAndWithoutARow(t, func(s *site) {
		s.set(shortSession, "PINSYNC_POSTGRES_TIMEOUT=6s")
		s.trigger("INSERT ON pinsync_outbox", waitAtGate)
		open := s.closeGate()
		frozen := s.start()
		s.produce(city(1, "Five", 5))
		s.awaitAtGate()
		must(s.T, frozen.Signal(syscall.SIGSTOP))
		open()

		successor := s.start()
		s.consume(city(1, "Six", 6))
		must(s.T, frozen.Signal(syscall.SIGCONT))
		successor.stop()
		s.consume(city(1, "Five", 5)) // the woken instance has done whatever it still meant to
	})
}

// A replay takes no position's lock, so here the two writers really do interleave.
func TestWriterOfVersion5GoesOnAfterAnotherCommitted6(t *testing.T) {
	withAndWithoutARow(t, func(s *site) {
		gated := "INSERT ON pinsync_inbox" // after the plan, which a row that does not exist cannot hold
		if s.query(countCities) == "1" {
			gated = "INSERT ON pinsync_positions"
		}
		s.trigger(gated, waitAtGate)
		open := s.closeGate()
		s.start()
		s.produce(city(1, "Five", 5, "MessageId", "5"))
		s.awaitAtGate()
		s.run(0, "dlq", "replay", "handbook", "--file", s.file(
			fmt.Sprintf(`{"topic":%q,"value":{"Id":1,"Name":"Six","ReplicaVersion":6}}`, s.topic(cities))))
		open()
		s.awaitCommitted(cities)
	})
}
