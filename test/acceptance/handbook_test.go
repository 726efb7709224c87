package acceptance

import (
	"net/http"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

const outcomes = "pinsync_events_total"

func TestStep1DuplicateMessageIsSkipped(t *testing.T) {
	s := handbookSite(t)
	in := s.start()
	const id = "0b1c2d3e-aaaa-4bbb-8ccc-00000000000f"
	s.consume(city(1, "First", 1, "MessageId", id))
	s.consume(city(1, "First", 1, "MessageId", id))
	s.consume(city(1, "Newer, with a used id", 2, "MessageId", id))
	s.consume(city(1, "Newer, with a used id", 2, "message_id", "{0B1C2D3E-AAAA-4BBB-8CCC-00000000000F}"))
	s.consume(region("Another kind", "2026-01-01T00:00:00Z", "MessageId", id))

	s.wantRows(allCities, "1|Newer, with a used id|2")
	s.wantRows("SELECT name FROM handbook_regions", "Another kind")
	equal(t, "log", in.logged("skipped-duplicate", "level", "message_id", "kind", "id", "version"),
		[]string{"INFO " + id + " city 1 1", "INFO " + id + " city 1 2"})
	equal(t, "consumed", len(in.logged("consumed")), 5)
}

func TestStep1AnotherContractVersionIsWarnedOfAndApplied(t *testing.T) {
	s := handbookSite(t)
	in := s.start()
	s.consume(city(1, "Next", 1, "ContractVersion", "2"), city(2, "Same", 1, "ContractVersion", "1"))

	s.wantRows(allCities, "1|Next|1", "2|Same|1")
	equal(t, "log", in.logged("contract-mismatch", "level", "contract_version", "events"), []string{"WARN 2 1"})
	equal(t, "counted", in.metric("chessboard_handbook_sync_contract_mismatch_total"), 1)
	equal(t, "letters", s.end(letters), 0)
}

func TestHR2StaleVersionChangesNothingAndVersionsMayJump(t *testing.T) {
	s := handbookSite(t)
	in := s.start()
	s.consume(city(1, "Five", 5))
	syncedAt := s.query("SELECT synced_at FROM handbook_cities")
	s.consume(city(1, "Five again", 5), city(1, "Four", 4))
	s.wantRows("SELECT name, synced_at FROM handbook_cities", "Five|"+syncedAt)
	equal(t, "counted", in.metric("chessboard_handbook_sync_stale_events_total"), 2)
	equal(t, "log", in.logged("skipped-stale", "level", "version"), []string{"INFO 5", "INFO 4"})

	s.consume(city(1, "Ninety", 90))
	s.wantRows("SELECT name, synced_at > '"+syncedAt+"' FROM handbook_cities", "Ninety|t")
}

func TestHR2RegionsCompareToAHundredNanoseconds(t *testing.T) {
	s := handbookSite(t)
	in := s.start()
	const at = "2026-01-15T10:00:00.72133"
	for i, r := range []*kgo.Record{region("A", at+"17Z"), region("A", at+"17Z"), region("B", at+"19Z"), region("A", at+"17Z")} {
		r.Headers = []kgo.RecordHeader{{Key: "MessageId", Value: []byte(guid(i + 1))}}
		s.consume(r)
	}
	equal(t, "applied", in.logged("applied", "message_id"), []string{guid(1), guid(3)})
	equal(t, "stale", in.logged("skipped-stale", "message_id"), []string{guid(2), guid(4)})
	s.wantRows("SELECT name FROM handbook_regions", "B")
}

func TestHR3SnapshotOverwritesEveryFieldAndClearsTheAbsent(t *testing.T) {
	s := handbookSite(t)
	s.start()
	const all = `SELECT c.name, c.short_name, c.default_currency_id, c.default_language_id, r.country_id, y.country_id, y.region_id, m.code, m.symbol
		FROM handbook_countries c, handbook_regions r, handbook_cities y, handbook_currencies m`
	s.consume(
		record(countries, "1", `{"Id":1,"Name":"Old","ShortName":"KZ","DefaultCurrencyId":2,"DefaultLanguageId":3,"ReplicaVersion":1}`),
		region("R", "2026-01-01T00:00:00Z"), city(1, "C", 1),
		record(currencies, "2", `{"Id":2,"Name":"Tenge","Code":"KZT","Symbol":"₸","ReplicaVersion":1}`))
	s.wantRows(all, "Old|KZ|2|3|1|1|10|KZT|₸")

	s.consume(
		record(countries, "1", `{"Id":1,"Name":"New","ReplicaVersion":2}`),
		record(regions, "10", `{"Id":10,"Name":"R","LastEventAt":"2026-01-02T00:00:00Z"}`),
		record(cities, "1", `{"Id":1,"Name":"C","ReplicaVersion":2}`),
		record(currencies, "2", `{"Id":2,"Name":"Tenge","Symbol":"","ReplicaVersion":2}`))
	s.wantRows(all, "New|-|-|-|-|-|-|-|")
}

func TestHR4ReferencesAreNotCheckedAndNestedParentsAreIgnored(t *testing.T) {
	s := handbookSite(t)
	s.start()
	s.consume(record(cities, "1", `{"Id":1,"Name":"Orphan","CountryId":7,"RegionId":8,"ReplicaVersion":1,
		"Country":{"Id":7,"Name":"Nested"},"Region":{"Id":8,"Name":"Nested"}}`))

	s.wantRows("SELECT name, country_id, region_id FROM handbook_cities", "Orphan|7|8")
	s.wantRows("SELECT id FROM handbook_countries UNION SELECT id FROM handbook_regions")
}

func TestHR5ArchivingIsTakenAsSentAndRefreshesNothing(t *testing.T) {
	s := handbookSite(t)
	s.start()
	s.consume(city(1, "Name", 1))
	s.addProjects(1, 1, 1, "A name that a refresh would mend")

	s.consume(record(cities, "1", `{"Id":1,"Name":"Name","IsArchived":true,"ReplicaVersion":2}`))
	s.wantRows("SELECT is_archived FROM handbook_cities", "t")
	s.consume(city(1, "Name", 3))
	s.wantRows("SELECT is_archived FROM handbook_cities", "f")
	s.wantRows("SELECT version FROM projects", "1")
	equal(t, "events", len(s.published()), 0)
}

func TestStep5RecordMarkProjectsAndEventsCommitTogetherBeforeTheOffset(t *testing.T) {
	s := handbookSite(t)
	in := s.start()
	s.consume(city(1, "Old", 1))
	s.addProjects(1, 1, 1, "Old")
	const state = `SELECT c.name, p.city_name, (SELECT count(*) FROM pinsync_inbox) FROM handbook_cities c, projects p`

	mend := s.trigger("INSERT ON pinsync_outbox", "RAISE 'the last write fails'")
	s.produce(city(1, "New", 2, "MessageId", "rename"))
	in.awaitRetries()
	s.wantRows(state, "Old|Old|0")
	equal(t, "offset", s.committed(cities), 1)
	equal(t, "project events", s.end(projects), 0)

	mend()
	s.awaitCommitted(cities)
	s.wantRows(state, "New|New|1")
	equal(t, "project events", len(s.published()), 1)
	equal(t, "the retried batch counts once", in.metric(outcomes, `outcome="applied"`), 2)
	equal(t, "and so does its project", in.metric("chessboard_handbook_name_refresh_projects_total"), 1)
}

func TestHR7NewGroupReadsFromTheStartAndIsReadyOnlyThen(t *testing.T) {
	s := newSite(t, layout{noClickHouse: true, partitions: map[string]int32{cities: 3}})
	s.produce(series(300, func(i int) *kgo.Record { return inPartition(i%3, city(i, "N", 1)) })...)
	s.trigger("INSERT ON handbook_cities", "IF NEW.id = 300 THEN "+waitAtGate+"; END IF")
	open := s.closeGate()
	in := s.start()
	s.awaitAtGate()
	equal(t, "/readyz while a city is not stored", in.status("/readyz"), http.StatusServiceUnavailable)

	open()
	in.awaitReady()
	s.wantRows(countCities, "300")
}

func TestHandbookCrashBetweenStoreAndCommitChangesNothing(t *testing.T) {
	s := handbookSite(t)
	s.addProjects(1, 1, 1, "A")
	in := s.start()
	s.consume(city(1, "B", 1, "MessageId", "1"))
	s.consume(city(1, "C", 2))
	const state = "SELECT c.*, p.* FROM handbook_cities c, projects p"
	before, events := s.query(state), s.published()
	in.stop()

	s.commit(cities, 0) // as if the commits had never been sent, or as an operator's reset
	in = s.start()
	s.awaitCommitted(cities)
	s.wantRows(state, before)
	equal(t, "project events", s.published(), events)
	equal(t, "duplicates", in.metric(outcomes, `outcome="duplicate"`), 1)
	equal(t, "stale", in.metric(outcomes, `outcome="stale"`), 1)
}

func TestExpiredMarksGoInSmallStepsAndTheirEventsAreThenStale(t *testing.T) {
	s := handbookSite(t)
	in := s.start()
	old := city(1, "N", 1, "MessageId", "old")
	s.consume(old)
	in.stop()
	s.exec(`INSERT INTO pinsync_inbox (mark) SELECT md5(random()::text)::uuid FROM generate_series(2, 100000);
		UPDATE pinsync_inbox SET marked_at = now() - interval '8 days';
		CREATE TABLE deletions (marks bigint);
		CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO chessboard.deletions SELECT count(*) FROM gone; RETURN NULL; END $$;
		CREATE TRIGGER note AFTER DELETE ON pinsync_inbox REFERENCING OLD TABLE AS gone EXECUTE FUNCTION note()`)

	in = s.start()
	s.consume(series(100, func(i int) *kgo.Record { return city(1+i, "Traffic", 1, "MessageId", guid(i)) })...)
	s.awaitRows("SELECT count(*) FROM pinsync_inbox", "100")
	s.wantRows("SELECT sum(marks), max(marks) <= 5000 FROM deletions", "100000|t")
	s.consume(old)
	equal(t, "stale", in.logged("skipped-stale", "message_id"), []string{"old"})
}
