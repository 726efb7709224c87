package acceptance

import (
	"strings"
	"testing"
)

// status is the result of `pinsync status --json`.
type status struct {
	Streams []struct {
		DeadLetters int `json:"dead_letters"`
		Topics      []topicStatus
	}
	Outbox struct {
		Backlog, Failing int
		Reason           string
	}
}

type topicStatus struct {
	Kind      string
	Rows, Lag int
}

func (s *site) status() status {
	s.Helper()
	return runJSON[status](s, 0, "status")
}

func (s *site) awaitNoLag() {
	s.Helper()
	s.eventually("status to show no lag", func() bool {
		var lag int
		for _, stream := range s.status().Streams {
			for _, topic := range stream.Topics {
				lag += topic.Lag
			}
		}
		return lag == 0
	})
}

func TestStatusShowsLagRowsOutboxAndLetters(t *testing.T) {
	s := newSite(t, layout{})
	in := s.start("handbook", "developer")
	s.addProjects(1, 2, 1, "Old")
	s.consume(city(1, "New", 1), city(2, "", 1), developer(1, "N", 1))
	in.stop()
	s.produce(city(3, "N", 1), city(4, "N", 1), developer(2, "N", 1))

	got := s.status()
	equal(t, "handbook", got.Streams[0].Topics, []topicStatus{{"country", 0, 0}, {"region", 0, 0}, {"city", 1, 2}, {"currency", 0, 0}})
	equal(t, "developer", got.Streams[1].Topics, []topicStatus{{"developer", 1, 1}})
	equal(t, "letters and outbox", []int{got.Streams[0].DeadLetters, got.Streams[1].DeadLetters, got.Outbox.Backlog}, []int{1, 0, 2})
	s.contains(s.run(0, "status").Stdout, s.topic(cities), "2 waiting")
}

func TestGetReadsManyRecordsAndExits1ForOneThatIsNotThere(t *testing.T) {
	s := newSite(t, layout{})
	s.start()
	s.consume(city(1, "One", 1), city(2, "Two", 1), region("R", "2026-01-01T00:00:00.1234567Z"))
	s.set("PINSYNC_KAFKA_BROKERS=")

	type named struct{ Name string }
	equal(t, "cities", runJSON[[]named](s, 1, "get", "city", "2", "404", "1"), []named{{"Two"}, {"One"}})
	s.contains(s.run(0, "get", "region", "10").Stdout, "2026-01-01T00:00:00.1234567Z")
	equal(t, "developers", runJSON[[]named](s, 1, "get", "developer", guid(1)), []named{})
	s.contains(s.run(2, "get", "city", "Astana").Stderr, `"Astana" is not the id of a city`)
}

func TestTopicsShowsAProducersOtherFormatAndCreatesOnlyWhatWeWrite(t *testing.T) {
	s := newSite(t, layout{missing: []string{currencies, letters, projects, developerLetters}})
	s.produce(record(cities, "1", `{"Payload":{"Id":1}}`))
	s.contains(s.run(1, "topics").Stdout, "Id is missing", "its producer must create it", "pinsync topics --create")

	var states []string
	for _, topic := range runJSON[[]struct{ State string }](s, 1, "topics", "--create", "--partitions=2") {
		states = append(states, topic.State)
	}
	equal(t, "states", strings.Join(states, " "), "ok ok ok missing ok created created created")
	equal(t, "letters and offsets", s.end(letters)+s.committed(cities), 0)
	s.wantRows(allCities)
}

func TestMigrateNeedsNoBrokerRunsTwiceAndRefusesAForeignTable(t *testing.T) {
	s := newSite(t, layout{notMigrated: true})
	s.set("PINSYNC_KAFKA_BROKERS=")
	s.contains(s.run(0, "migrate", "--print").Stdout, "handbook_cities", "ReplacingMergeTree(UpsertedAt)")
	s.exec("CREATE SCHEMA chessboard; CREATE TABLE chessboard.projects (theirs int)")
	s.contains(s.run(2, "migrate").Stderr, "did not make", "projects")

	s.exec("DROP TABLE projects")
	s.run(0, "migrate")
	s.run(0, "migrate")
	s.wantRows(allProjects)
	s.wantDimension(countDevelopers, "0")

	s.clickHouse("ALTER TABLE {db}.dim_developer MODIFY COMMENT 'theirs'")
	s.contains(s.run(2, "migrate").Stderr, "not made by pinsync", "`pinsync migrate --adopt`")
	s.run(0, "migrate", "--adopt")
}
