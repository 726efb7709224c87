package acceptance

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	traceID     = "4bf92f3577b34da6a3ce929d0e0e4736"
	traceParent = "00-" + traceID + "-00f067aa0ba902b7-01"
)

func TestHR6CityRenameReachesItsProjectsAndPublishesEach(t *testing.T) {
	s := handbookSite(t)
	in := s.start()
	s.consume(city(1, "Old", 1), city(2, "Other", 1))
	s.addProjects(1, 2, 1, "Old")
	s.addProjects(3, 3, 1, "New")
	s.addProjects(4, 4, 2, "Other")
	s.consume(city(1, "New", 2, "traceparent", traceParent, "tracestate", "pin=1", "CorrelationId", "order-7"))

	s.wantRows("SELECT city_name, version, updated_by FROM projects ORDER BY id",
		"New|2|system:handbook-sync", "New|2|system:handbook-sync", "New|1|", "Other|1|")
	equal(t, "events", s.published(), []upserted{{guid(1), "Project 1", "Akmola", "New", 2}, {guid(2), "Project 2", "Akmola", "New", 2}})
	equal(t, "log", in.logged("name-refreshed", "level", "kind", "id", "projects"), []string{"INFO city 1 2"})
	equal(t, "counted", in.metric("chessboard_handbook_name_refresh_projects_total"), 2)

	first := s.read(projects)[0]
	var fields map[string]json.RawMessage
	must(t, json.Unmarshal(first.Value, &fields))
	equal(t, "fields", slices.Sorted(maps.Keys(fields)), []string{
		"Attributes", "CityId", "CityName", "CountryId", "CurrencyId", "DeveloperId", "Id", "Name", "RegionId", "RegionName", "UpdatedAt", "UpdatedBy", "Version",
	})
	equal(t, "key", string(first.Key), guid(1))
	for name, want := range map[string]string{
		"AggregateId": guid(1), "AggregateType": "Project", "Version": "2", "ContractVersion": "1",
		"traceparent": traceParent, "tracestate": "pin=1", "CorrelationId": "order-7", "CreatedAt": header(first, "OccurredAt"),
	} {
		equal(t, name, header(first, name), want)
	}
	equal(t, "length of MessageId", len(header(first, "MessageId")), len(guid(1)))
}

func TestHR6RegionRenameOrCreationReachesItsProjectsButACountrysDoesNot(t *testing.T) {
	s := handbookSite(t)
	s.addProjects(1, 1, 1, "City")
	s.start()
	s.consume(record(countries, "1", `{"Id":1,"Name":"A","ReplicaVersion":1}`), record(currencies, "1", `{"Id":1,"Name":"A","ReplicaVersion":1}`))
	s.wantRows(allProjects, "Akmola|City|1")
	s.consume(region("Created", "2026-01-01T00:00:00Z"))
	s.wantRows(allProjects, "Created|City|2")
	s.consume(region("Renamed", "2026-01-02T00:00:00Z"))
	s.wantRows(allProjects, "Renamed|City|3")
	equal(t, "events", len(s.published()), 2)
}

func TestHR6ProjectGainsOneVersionForABatchAndNoneIfItsNameComesBack(t *testing.T) {
	s := handbookSite(t)
	s.addProjects(1, 1, 1, "A")
	s.addProjects(2, 2, 2, "A")
	s.produce(city(1, "B", 1), city(1, "C", 2), city(2, "B", 1), city(2, "A", 2))
	s.start()
	s.awaitCommitted(cities)

	s.wantRows(allProjects, "Akmola|C|2", "Akmola|A|1")
	equal(t, "events", len(s.published()), 1)
}

func TestProjectEditedDuringARefreshKeepsTheEditAndGetsTheName(t *testing.T) {
	s := handbookSite(t)
	s.addProjects(1, 1, 1, "Old")
	s.start()
	edit := s.begin("UPDATE projects SET name = 'Edited', version = version + 1")
	s.produce(city(1, "New", 1))
	s.awaitRows(countWaiting, "1")
	must(t, edit.Commit(t.Context()))

	s.awaitCommitted(cities)
	equal(t, "events", s.published(), []upserted{{guid(1), "Edited", "Akmola", "New", 3}})
}

// loseRaces has the refresh of project 1 find another version, so many times.
func (s *site) loseRaces(times int) {
	s.exec("CREATE SEQUENCE attempts")
	s.trigger("UPDATE ON projects", fmt.Sprintf(
		"IF NEW.id = '%s' THEN IF nextval('chessboard.attempts') <= %d THEN RETURN NULL; END IF; END IF", guid(1), times))
}

func TestRefreshThatLosesSevenRacesStillLands(t *testing.T) {
	s := handbookSite(t)
	s.addProjects(1, 2, 1, "Old")
	s.loseRaces(7)
	s.start()
	s.consume(city(1, "New", 1))

	s.wantRows(allProjects, "Akmola|New|2", "Akmola|New|2")
	equal(t, "events", len(s.published()), 2)
	equal(t, "letters", s.end(letters), 0)
}

func TestRefreshThatLosesEveryRaceIsDeadLetteredAloneAndReplays(t *testing.T) {
	s := handbookSite(t)
	s.addProjects(1, 2, 1, "Old")
	s.addProjects(3, 3, 2, "Old")
	s.loseRaces(8)
	s.produce(city(1, "Loses", 1), city(2, "Lands", 1))
	s.start()
	s.awaitCommitted(cities)

	s.wantRows("SELECT last_value FROM attempts", "8")
	equal(t, "letters", s.letterCodes(letters), []string{"REFRESH_CONFLICT"})
	s.wantRows(allProjects, "Akmola|Old|1", "Akmola|Old|1", "Akmola|Lands|2")

	s.run(0, "dlq", "replay", "handbook")
	s.wantRows(allProjects, "Akmola|Loses|2", "Akmola|Loses|2", "Akmola|Lands|2")
}

func TestRenameOverManyProjectsDrainsOnIndexesUnderAnOldSnapshot(t *testing.T) {
	const many = 50_000
	s := handbookSite(t)
	s.addProjects(1, many, 1, "Old")
	s.begin("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM handbook_cities")
	s.set("PINSYNC_CHECK_EVERY=1h") // the backlog gauge counts the whole outbox
	in := s.start()
	// In a first backlog, the rename would have every project read.
	s.awaitRows("SELECT count(*) FROM pinsync_resolved_letters WHERE kind = 'start'", "4")
	s.consume(city(1, "New", 1))
	s.eventually("the last event", func() bool { return s.end(projects) == many })
	in.stop() // a backend reports its statistics as it ends

	s.awaitRows("SELECT n_tup_del FROM pg_stat_user_tables WHERE relname = 'pinsync_outbox'", fmt.Sprint(many))
	s.wantRows("SELECT relname, seq_tup_read FROM pg_stat_user_tables WHERE relname IN ('pinsync_outbox', 'projects') ORDER BY 1",
		"pinsync_outbox|0", "projects|0")
	s.wantRows("SELECT city_name, version, count(*) FROM projects GROUP BY 1, 2", fmt.Sprint("New|2|", many))
}

func TestProjectEventsArePartitionedByCRC32OrOnRequestByMurmur2(t *testing.T) {
	s := newSite(t, layout{noClickHouse: true, partitions: map[string]int32{projects: 15}})
	s.addProjects(1, 20, 1, "0")
	for version, partitioner := range []string{"crc32", "murmur2"} {
		s.set("PINSYNC_KAFKA_PARTITIONER=" + partitioner)
		in := s.start()
		s.consume(city(1, partitioner, version))
		s.published()
		in.stop()
	}
	for _, r := range s.read(projects) {
		want := int32(crc32.ChecksumIEEE(r.Key) % 15)
		if header(r, "Version") == "3" {
			want = int32(kgo.StickyKeyPartitioner(nil).ForTopic(r.Topic).Partition(r, 15))
		}
		equal(t, "partition of "+string(r.Key), r.Partition, want)
	}
}
