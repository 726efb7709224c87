package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	repairs      = "PINSYNC_REPAIR=true" // the default, which other sites turn off
	noAudits     = "PINSYNC_VERIFY_EVERY=0"
	oftenAudits  = "PINSYNC_VERIFY_EVERY=200ms"
	completeCopy = "pinsync_complete"
	repairedRows = "pinsync_repaired_rows_total"
	findingCases = "pinsync_findings"

	editDeveloper = "ALTER TABLE {db}.dim_developer UPDATE Name = 'By hand' WHERE Name = 'Name 1' SETTINGS mutations_sync = 1"
	editCity      = "UPDATE handbook_cities SET name = 'By hand' WHERE id = 1"
)

func namedCities(n int) []*kgo.Record {
	return series(n, func(i int) *kgo.Record { return city(i, fmt.Sprint("Name ", i), 1) })
}

func namedDevelopers(n int) []*kgo.Record {
	return series(n, func(i int) *kgo.Record { return developer(i, fmt.Sprint("Name ", i), 1) })
}

// startAudited returns once the first audit has found each stream complete, so that the next needs a reason.
func (s *site) startAudited(streams ...string) *instance {
	s.Helper()
	in := s.start(streams...)
	for _, stream := range streams {
		in.awaitMetric(1, completeCopy, fmt.Sprintf("stream=%q", stream))
	}
	return in
}

func (in *instance) awaitFinding(cases float64, finding string) {
	in.site.Helper()
	in.awaitMetric(cases, findingCases, fmt.Sprintf("finding=%q", finding))
}

// awaitRepair waits for the audit that repairs the rows, and checks that it leaves nothing.
func (in *instance) awaitRepair(rows float64, stream string) {
	in.site.Helper()
	label := fmt.Sprintf("stream=%q", stream)
	in.awaitMetric(rows, repairedRows, label)
	in.awaitMetric(1, completeCopy, label)
	in.awaitLog(`"msg":"repaired"`)
	equal(in.site.T, "verdict", in.site.verdictOf(0, stream), isComplete)
}

func TestDimensionThatLostItsRowsIsRepairedWithNoCommand(t *testing.T) {
	t.Parallel()
	for name, statements := range map[string][]string{
		"truncated": {"TRUNCATE TABLE {db}.dim_developer"},
		"exchanged": {"CREATE TABLE {db}.other AS {db}.dim_developer", "EXCHANGE TABLES {db}.other AND {db}.dim_developer"},
	} {
		t.Run(name, func(t *testing.T) {
			s := developerSite(t)
			s.set(repairs)
			s.produce(namedDevelopers(3)...)
			in := s.startAudited("developer")
			for _, statement := range statements {
				s.clickHouse(statement)
			}
			in.awaitRepair(3, "developer")
			s.wantDimension(developerNames, "Name 1", "Name 2", "Name 3")
		})
	}
}

func TestTruncatedReplicaIsRepairedWithNoCommand(t *testing.T) {
	s := handbookSite(t)
	s.set(repairs)
	s.addProjects(1, 1, 1, "Name 1")
	in := s.startAudited("handbook")
	s.consume(namedCities(2)...) // after the last audit, which therefore has not counted them
	s.exec("TRUNCATE handbook_cities")

	in.awaitRepair(2, "handbook")
	s.wantRows(allCities, "1|Name 1|1", "2|Name 2|1")
	s.wantRows(allProjects, "Akmola|Name 1|1")
}

func TestRowEditedByHandIsRepairedByTheNextAudit(t *testing.T) {
	s := newSite(t, layout{})
	s.set(repairs)
	s.set(oftenAudits)
	s.produce(append(namedCities(2), namedDevelopers(2)...)...)
	in := s.startAudited("handbook", "developer")
	s.exec(editCity)
	s.clickHouse(editDeveloper)

	in.awaitRepair(1, "handbook")
	in.awaitRepair(1, "developer")
	s.wantRows(allCities, "1|Name 1|1", "2|Name 2|1")
	s.clickHouse(merge)
	s.wantDimension("SELECT Name FROM {db}.dim_developer ORDER BY Name", "Name 1", "Name 2")
}

func TestAuditThatMayNotRepairOnlyReports(t *testing.T) {
	s := newSite(t, layout{})
	s.set(oftenAudits, "PINSYNC_REPAIR=false")
	s.produce(append(namedCities(2), namedDevelopers(2)...)...)
	in := s.startAudited("handbook", "developer")
	s.exec(editCity)
	s.clickHouse("TRUNCATE TABLE {db}.dim_developer")

	in.awaitFinding(1, "different")
	in.awaitFinding(2, "missing")
	in.awaitMetric(3, driftRows)
	in.awaitMetric(0, completeCopy)
	s.wantRows(allCities, "1|By hand|1", "2|Name 2|1")
	s.wantDimension(countDevelopers, "0")

	s.run(0, "rebuild", "handbook")
	s.run(0, "rebuild", "developer")
	in.awaitMetric(2, completeCopy)
	equal(t, "rows that audits repaired", in.metric(repairedRows), 0)
}

func TestChangedColumnsAreTakenUpAndOldRowsFilledWithNoRestart(t *testing.T) {
	const alter = "ALTER TABLE {db}.dim_building "
	s := developerSite(t)
	s.set(repairs)
	s.declare("building")
	s.createPriced("building", ", Class String DEFAULT 'old'")
	s.run(0, "migrate", "--adopt")
	await := func(columns string, rows ...string) {
		t.Helper()
		query := "SELECT " + columns + " FROM {db}.dim_building FINAL ORDER BY Price"
		s.eventually(fmt.Sprint(columns, " to be ", rows), func() bool { return s.clickHouse(query) == strings.Join(rows, "\n") })
	}
	s.produce(priced("building", 1, "1"))
	in := s.startAudited("building")
	await("Price, Class", "1|old")

	s.clickHouse(alter + "ADD COLUMN Floors Nullable(UInt8)")
	s.produce(priced("building", 2, "2"))
	await("Price, Floors", "1|9", "2|9")

	s.clickHouse(alter + "MODIFY COLUMN Class String DEFAULT 'new'")
	s.produce(priced("building", 3, "3"))
	await("Price, Floors, Class", "1|9|new", "2|9|new", "3|9|new")
	in.awaitMetric(1, completeCopy)
	equal(t, "verdict", s.verdictOf(0, "building"), isComplete)
	equal(t, "dead letters", s.end("building_dlq"), 0)
}

func TestRowsThatTheTopicCannotBringBackHaveVanishedUntilTheLossIsAccepted(t *testing.T) {
	s := developerSite(t)
	s.set(repairs)
	s.produce(namedDevelopers(1010)...)
	in := s.startAudited("developer")
	s.deleteBefore(developers, 0, 1000)
	equal(t, "verdict", s.verdictOf(0, "developer"), isComplete+" Not checked: 1000 rows whose events have left the topic.")

	s.clickHouse("TRUNCATE TABLE {db}.dim_developer")
	s.contains(s.run(0, "rebuild", "developer").Stdout, "1000 rows vanished")
	s.wantDimension(countDevelopers, "10")
	equal(t, "verdict", s.verdictOf(1, "developer"), "The copy is NOT complete: 1000 rows vanished (`pinsync rebuild developer --accept-loss`).")
	in.awaitFinding(1000, "vanished")

	s.contains(s.run(0, "rebuild", "developer", "--accept-loss").Stdout, "Vanished rows accepted: 1000.")
	equal(t, "verdict", s.verdictOf(0, "developer"), isComplete)
	in.awaitMetric(1, completeCopy)
	in.awaitFinding(0, "vanished")
}

func TestBlockedRecordIsReportedByEveryInstanceAndCuredUnderARunningConsumer(t *testing.T) {
	t.Parallel()
	const (
		at, later   = "2026-01-01T00:00:00Z", "2026-01-01T00:00:01Z"
		regionNames = "SELECT name FROM handbook_regions"
		cityNames   = "SELECT name FROM handbook_cities"
	)
	for name, c := range map[string]struct {
		stream            string
		stored            func(*site) string
		first, last, next *kgo.Record
	}{
		"a city's poisoned version": {
			"handbook", func(s *site) string { return s.query(cityNames) },
			city(1, "First", poisoned), city(1, "Last", 3), city(1, "Next", 4),
		},
		"a region's tie": {
			"handbook", func(s *site) string { return s.query(regionNames) },
			region("First", at), region("Last", at), region("Next", later),
		},
		"a developer's poisoned version and time": {
			"developer", func(s *site) string { return s.clickHouse(developerNames) },
			developerAt(1, "First", poisoned, 30), developerAt(1, "Last", 3, 3), developerAt(1, "Next", 4, 4),
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, layout{noPostgres: c.stream != "handbook", noClickHouse: c.stream == "handbook"})
			s.set(repairs)
			s.produce(c.first, c.last)
			instances := []*instance{s.start(), s.start()}
			for _, in := range instances {
				in.awaitFinding(1, "blocked")
			}
			equal(t, "name", c.stored(s), "First")
			equal(t, "verdict", s.verdictOf(1, c.stream), "The copy is NOT complete: 1 record blocked (`pinsync rebuild "+c.stream+" --trust-log`).")

			s.run(0, "rebuild", c.stream, "--trust-log")
			equal(t, "name after the cure", c.stored(s), "Last")
			for _, in := range instances {
				in.awaitMetric(1, completeCopy)
				in.awaitFinding(0, "blocked")
			}
			s.consume(c.next)
			equal(t, "name after the next event", c.stored(s), "Next")
			equal(t, "verdict", s.verdictOf(0, c.stream), isComplete)
		})
	}
}
