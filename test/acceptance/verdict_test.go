package acceptance

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	isComplete   = "No drift. The copy is complete."
	poisoned     = 1 << 62
	driftRows    = "pinsync_drift_rows"
	verifiedTime = "pinsync_verified_timestamp_seconds"
)

// verdictOf returns the last line of `pinsync verify STREAM --strict`.
func (s *site) verdictOf(exitCode int, stream string) string {
	s.Helper()
	out := strings.TrimSpace(s.run(exitCode, "verify", stream, "--strict").Stdout)
	return out[strings.LastIndexByte(out, '\n')+1:]
}

// developerAt has an event time that does not follow its version.
func developerAt(n int, name string, version, second int) *kgo.Record {
	r := developer(n, name, version)
	r.Headers[0].Value = fmt.Appendf(nil, "2026-01-01T00:00:%02dZ", second)
	return r
}

func TestVerifyDoesNotCallACopyOfOnlyDeadLettersComplete(t *testing.T) {
	s := handbookSite(t)
	s.start()
	s.consume(series(1000, func(i int) *kgo.Record { return city(i, "", 1) })...)

	equal(t, "verdict", s.verdictOf(1, "handbook"), "The copy is NOT complete: 1000 dead letters unresolved (`pinsync dlq list handbook`).")
	got := runJSON[audit](s, 0, "verify", "handbook")
	equal(t, "drift, letters, complete", fmt.Sprint(got.Drift, got.UnresolvedLetters, got.Complete), "0 1000 false")

	s.run(0, "dlq", "discard", "handbook", "--all")
	s.contains(s.run(0, "verify", "handbook", "--strict").Stdout, "1000 events discarded", isComplete)
}

func TestTrustLogMendsAPoisonedVersionAndAResyncForGood(t *testing.T) {
	s := handbookSite(t)
	s.addProjects(1, 1, 1, "Garbage")
	s.addProjects(2, 2, 2, "Before")
	in := s.start()
	s.consume(city(1, "Garbage", poisoned), city(2, "Before", 40), city(3, "Sound", 1))
	s.consume(city(1, "True", 3), city(2, "Resynced", 1))
	in.awaitMetric(2, "pinsync_events_total", `outcome="stale"`)
	frozen := []string{fmt.Sprint("1|Garbage|", poisoned), "2|Before|40", "3|Sound|1"}

	s.contains(s.run(0, "rebuild", "handbook", "--trust-log", "--dry-run").Stdout, "would be repaired: 2", "nothing changed")
	equal(t, "rows mended without the flag", runJSON[audit](s, 0, "rebuild", "handbook").RepairedRows, 0)
	s.contains(s.run(2, "rebuild", "handbook", "--trust-log", "--key=404").Stderr, `"404"`)
	s.wantRows(allCities, frozen...)

	s.contains(s.run(0, "rebuild", "handbook", "--trust-log", "--key=1").Stdout, "Rows repaired: 1. Projects refreshed: 1.")
	s.wantRows(allCities, "1|True|3", frozen[1], frozen[2])
	s.run(0, "rebuild", "handbook", "--trust-log")
	s.consume(city(2, "Next", 2))

	agree := func() {
		t.Helper()
		s.wantRows(allCities, "1|True|3", "2|Next|2", "3|Sound|1")
		s.wantRows(allProjects, "Akmola|True|2", "Akmola|Next|3")
		s.contains(s.run(0, "verify", "handbook", "--strict").Stdout, "2 events overruled", isComplete)
	}
	agree()
	equal(t, "rows mended later", runJSON[audit](s, 0, "rebuild", "handbook").RepairedRows, 0)
	s.exec("DELETE FROM handbook_cities WHERE id = 1")
	s.run(0, "rebuild", "handbook")
	agree()

	in.stop()
	s.commit(cities, 0)
	s.start()
	s.awaitCommitted(cities)
	agree()
}

func TestTrustLogMendsADimensionForGood(t *testing.T) {
	s := developerSite(t)
	in := s.start()
	s.consume(developerAt(1, "Garbage", poisoned, 30), developerAt(2, "Before", 40, 1))
	s.consume(developerAt(1, "True", 3, 2), developerAt(2, "Resynced", 1, 2))
	s.contains(s.run(1, "verify", "developer").Stdout, "1 row outranked", "`pinsync rebuild developer --trust-log`")

	equal(t, "rows to mend", runJSON[audit](s, 0, "rebuild", "developer", "--trust-log", "--dry-run").RepairedRows, 1)
	s.run(0, "rebuild", "developer", "--trust-log", "--key="+guid(2))
	s.wantDimension(developerNames, "Garbage", "Resynced")
	s.run(0, "rebuild", "developer", "--trust-log")

	agree := func() {
		t.Helper()
		s.clickHouse(merge)
		s.wantDimension("SELECT Name, SourceVersion FROM {db}.dim_developer ORDER BY Name", "Resynced|1", "True|3")
		equal(t, "verdict", s.verdictOf(0, "developer"), isComplete)
	}
	agree()
	equal(t, "rows mended later", runJSON[audit](s, 0, "rebuild", "developer").RepairedRows, 0)
	s.clickHouse("ALTER TABLE {db}.dim_developer DELETE WHERE DeveloperId = '" + guid(1) + "' SETTINGS mutations_sync = 1")
	s.run(0, "rebuild", "developer")
	agree()

	in.stop()
	s.commit(developers, 0)
	s.start()
	s.awaitCommitted(developers)
	agree()
}

func TestStrictFailsForARowThatIsAheadAndAnEventThatIsOverdue(t *testing.T) {
	s := handbookSite(t)
	in := s.start()
	s.consume(city(1, "True", 1))
	in.stop()

	s.exec("UPDATE handbook_cities SET name = 'By hand', replica_version = 9")
	s.run(0, "verify", "handbook")
	equal(t, "verdict", s.verdictOf(1, "handbook"), "The copy is NOT complete: 1 row ahead of the topic (`pinsync rebuild handbook --trust-log`).")
	s.run(0, "rebuild", "handbook", "--trust-log")
	s.wantRows(allCities, "1|True|1")

	fresh, old := city(2, "Fresh", 1), city(3, "Old", 1)
	fresh.Timestamp, old.Timestamp = time.Now().Add(10*time.Minute), time.Now().Add(-10*time.Minute)
	s.produce(fresh)
	equal(t, "verdict", s.verdictOf(0, "handbook"), isComplete+" Still on the way: 1 event.")
	s.produce(old)
	s.run(0, "verify", "handbook")
	s.contains(s.verdictOf(1, "handbook"), "1 event overdue (`pinsync status`)")
	s.start().awaitReady()
	equal(t, "verdict", s.verdictOf(0, "handbook"), isComplete)
}

func TestCorrectedReplayLeavesBothCopiesComplete(t *testing.T) {
	s := newSite(t, layout{})
	s.start()
	s.consume(city(1, "First", 1), city(1, " ", 2), developer(1, "First", 1), developer(1, " ", 2))
	for _, stream := range []string{"handbook", "developer"} {
		s.verdictOf(1, stream)
		corrected := strings.ReplaceAll(s.run(0, "dlq", "list", stream, "--json").Stdout, `"Name":" "`, `"Name":"Mended"`)
		s.run(0, "dlq", "replay", stream, "--file", s.file(corrected))
		equal(t, stream, s.verdictOf(0, stream), isComplete)
		s.run(0, "rebuild", stream, "--trust-log")
	}
	s.wantRows(allCities, "1|Mended|2")
	s.wantDimension(developerNames, "Mended")
}

func TestScheduledAuditRunsOnOneInstanceAndFindsOnlyRealDamage(t *testing.T) {
	s := newSite(t, layout{partitions: map[string]int32{cities: 2, developers: 2}})
	s.set("PINSYNC_VERIFY_EVERY=50ms")
	s.addProjects(1, 1, 1, "Old")
	instances := []*instance{s.start(), s.start()}
	s.awaitMembers(cities, 2)
	s.awaitMembers(developers, 2)
	s.consume(city(100, "Idle", 1), developer(100, "Idle", 1))

	results := func(in *instance, stream string) (drifts []string) {
		for _, line := range in.logged("verified", "stream", "drift") {
			if drift, ok := strings.CutPrefix(line, stream+" "); ok {
				drifts = append(drifts, drift)
			}
		}
		return drifts
	}
	version, auditors := 0, map[string]*instance{}
	for _, stream := range []string{"handbook", "developer"} {
		before := []int{len(results(instances[0], stream)), len(results(instances[1], stream))}
		audits := func(i int) int { return len(results(instances[i], stream)) - before[i] }
		s.eventually("audits under traffic", func() bool {
			version++
			at := time.Unix(int64(version), 0).AddDate(50, 0, 0).UTC().Format(time.RFC3339)
			var records []*kgo.Record
			for id := range 4 {
				name := fmt.Sprint("Name ", version)
				d := developer(id+1, name, version)
				d.Headers[0].Value = []byte(at)
				if stream == "handbook" {
					d = city(id+1, name, version)
				}
				records = append(records, inPartition(id%2, d))
			}
			s.consume(records...) // Traffic that did not wait would starve the other tests of their server.
			return max(audits(0), audits(1)) >= 6
		})
		// An audit that began before the second instance joined may still have ended.
		if min(audits(0), audits(1)) > 1 {
			t.Errorf("%s was audited %d and %d times", stream, audits(0), audits(1))
		}
		if auditors[stream] = instances[0]; audits(1) > audits(0) {
			auditors[stream] = instances[1]
		}
	}
	for stream, in := range auditors {
		equal(t, stream+" drift under traffic", strings.Trim(strings.Join(results(in, stream), ""), "0"), "")
	}

	s.exec("UPDATE handbook_cities SET name = 'Altered' WHERE id = 100")
	s.clickHouse("ALTER TABLE {db}.dim_developer UPDATE Name = 'Altered' WHERE Name = 'Idle' SETTINGS mutations_sync = 1")
	for stream, in := range auditors {
		label := fmt.Sprintf("stream=%q", stream)
		in.awaitMetric(1, driftRows, label)
		s.run(0, "rebuild", stream)
		in.awaitMetric(0, driftRows, label)
		in.awaitAbove(float64(time.Now().Unix()), verifiedTime, label)
	}
}

func TestLossKeepsACopyIncompleteUntilItIsAccepted(t *testing.T) {
	const unchecked = " Not checked: 1 row whose events have left the topic."
	s := handbookSite(t)
	in := s.start()
	s.consume(city(1, "Stored", 1))
	in.stop()
	s.produce(city(2, "Lost", 1), city(3, "Lost", 1))
	s.deleteBefore(cities, 0, 3)

	s.contains(s.run(0, "rebuild", "handbook", "--accept-loss", "--dry-run").Stdout, "Lost events that would be accepted: 2.")
	equal(t, "verdict", s.verdictOf(1, "handbook"), "The copy is NOT complete: 2 events lost to retention (`pinsync rebuild handbook --accept-loss`)."+unchecked)
	s.contains(s.run(0, "status").Stdout, "2 offsets lost to retention")
	s.contains(s.run(0, "rebuild", "handbook", "--accept-loss").Stdout, "Lost events accepted: 2.")
	equal(t, "verdict", s.verdictOf(0, "handbook"), isComplete+unchecked)
}
