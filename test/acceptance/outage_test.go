package acceptance

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/test/stack"
	"github.com/pin-chessboard/pinsync/test/stack/stacktest"
)

const handbookLag = "chessboard_handbook_sync_lag_seconds"

func TestPostgresOutageLosesNothingShowsInLagAndSparesTheOtherStream(t *testing.T) {
	s := newSite(t, layout{})
	link := s.behindLink(postgresDSN)
	in := s.start()
	s.consume(city(1, "Before", 1))
	store := []string{`stream="handbook"`, `dependency="store"`}
	in.awaitMetric(1, "pinsync_dependency_up", store...)

	link.Cut()
	s.produce(city(1, "During", 2))
	in.awaitMetric(0, "pinsync_dependency_up", store...)
	in.awaitAbove(1, handbookLag, `kind="city"`)
	in.awaitAbove(in.metric(handbookLag), handbookLag)
	equal(t, "lag of an idle kind", in.metric(handbookLag, `kind="region"`), 0)
	s.consume(developer(1, "Goes on", 1))
	equal(t, "offset", s.committed(cities), 1)
	equal(t, "/healthz", in.status("/healthz"), http.StatusOK)

	s.heal(link)
	s.awaitCommitted(cities)
	s.wantRows(allCities, "1|During|2")
	equal(t, "letters", s.end(letters), 0)
	in.awaitMetric(0, handbookLag)
	in.awaitMetric(1, "pinsync_dependency_up", store...)
}

func TestServerErrorsThatAreNotAboutTheDataAreRetried(t *testing.T) {
	s := handbookSite(t)
	s.exec("CREATE TABLE answer AS SELECT '53100' AS state")
	mend := s.trigger("INSERT ON handbook_cities", "RAISE 'no' USING ERRCODE = (SELECT state FROM chessboard.answer)")
	s.produce(city(1, "Valid", 1))
	in := s.start()
	for _, state := range []string{"53100", "25006", "57P01", "42501", "42P01", "40P01", "XX000"} {
		s.exec("UPDATE answer SET state = '%s'", state)
		in.awaitLog("SQLSTATE " + state)
	}
	equal(t, "offset", s.committed(cities), 0)

	mend()
	s.awaitCommitted(cities)
	s.wantRows(allCities, "1|Valid|1")
	equal(t, "letters", s.end(letters), 0)
}

func TestCallsOnALinkThatGoesSilentEndAndAreRetried(t *testing.T) {
	s := newSite(t, layout{})
	s.set("PINSYNC_POSTGRES_TIMEOUT=2s", "PINSYNC_CLICKHOUSE_TIMEOUT=2s")
	postgres, clickHouse := s.behindLink(postgresDSN), s.behindLink(clickHouseDSN)
	in := s.start()
	s.consume(city(1, "Before", 1), developer(1, "Before", 1))

	must(t, postgres.Mute())
	must(t, clickHouse.Mute())
	s.produce(city(1, "After", 2), developer(1, "After", 2))
	for _, stream := range []string{"handbook", "developer", "outbox"} {
		in.awaitAbove(0, "pinsync_retries_total", `stream="`+stream+`"`)
	}
	s.heal(postgres)
	s.heal(clickHouse)
	s.awaitCommitted(cities, developers)
	s.wantRows(allCities, "1|After|2")
	s.wantDimension(developerNames, "After")
}

func TestMissingTablesAndTopicsNameTheirCureAndAreWaitedFor(t *testing.T) {
	s := newSite(t, layout{notMigrated: true, missing: []string{cities}})
	s.produce(developer(1, "N", 1))
	in := s.start()
	for _, stream := range []string{"handbook", "developer", "outbox"} {
		s.eventually(stream+" to name the cure", func() bool {
			failures := in.logged("failed", "stream", "error")
			return slices.ContainsFunc(failures, func(f string) bool { return strings.HasPrefix(f, stream) && strings.Contains(f, "pinsync migrate") })
		})
	}
	in.awaitLog(s.topic(cities) + ": the topic does not exist: `pinsync topics`")
	equal(t, "/readyz", in.status("/readyz"), http.StatusServiceUnavailable)

	s.run(0, "migrate")
	s.createTopic(cities, 1, nil)
	s.consume(city(1, "N", 1))
	in.awaitReady()
	s.wantRows(allCities, "1|N|1")
	s.wantDimension(developerNames, "N")
}

func TestBrokerOutageKeepsProjectEventsAndResumes(t *testing.T) {
	if stacktest.Kafka(t); os.Getenv("PINSYNC_STACK_KAFKA_BROKERS") != "" {
		t.Skip("needs a broker that it may stop")
	}
	t.Parallel()
	broker, err := stack.StartKafka(t.Context(), stack.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, broker.Close()) })
	s := newSite(t, layout{noClickHouse: true, broker: broker})
	s.set("PINSYNC_KAFKA_TIMEOUT=2s")
	in := s.start()
	s.consume(city(1, "Before", 1))

	must(t, broker.Stop())
	s.enqueue(1, 1, "{}")
	in.awaitMetric(0, "pinsync_dependency_up", `dependency="broker"`)
	in.awaitMetric(1, "pinsync_outbox_backlog_events")
	in.awaitAbove(0, "pinsync_retries_total", `stream="outbox"`)
	s.contains(s.run(2, "status").Stderr, "kafka topic")

	must(t, broker.Start(t.Context()))
	s.consume(city(1, "After", 2))
	s.wantRows(allCities, "1|After|2")
	s.published()
	equal(t, "first deliveries", s.firstDeliveries(), []string{"1:1"})
}

func TestFailureOnOneRowHoldsOnlyItsPartition(t *testing.T) {
	s := newSite(t, layout{noClickHouse: true, partitions: map[string]int32{cities: 3}})
	mend := s.trigger("INSERT ON handbook_cities", "IF NEW.id = 1 THEN RAISE 'not now' USING ERRCODE = 'object_in_use'; END IF")
	s.produce(series(6, func(i int) *kgo.Record { return inPartition(i%3, city(i, "N", 1)) })...)
	s.start()
	s.awaitRows("SELECT id FROM handbook_cities ORDER BY id", "2", "3", "5", "6")

	mend()
	s.awaitRows(countCities, "6")
}
