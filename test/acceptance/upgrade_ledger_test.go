package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

// The scenarios here put every sort of entry in the ledger of each store. The upgrade is
// checked only by what the binary then does, so the ledger may take any layout.

// ledgerStream is one stream of each store.
type ledgerStream struct {
	name, source, letters string
	key                   func(n int) string
}

var ledgerStreams = []ledgerStream{
	{"handbook", cities, letters, func(n int) string { return fmt.Sprint(n) }},
	{"developer", developers, developerLetters, guid},
}

var ledgerLayout = layout{partitions: map[string]int32{cities: 3, developers: 3}}

// cityAndDeveloper returns an event for each of ledgerStreams. Neither refers to another record.
func cityAndDeveloper(n int, name string, version, second int) []*kgo.Record {
	return []*kgo.Record{
		record(cities, fmt.Sprint(n), fmt.Sprintf(`{"Id":%d,"Name":%q,"ReplicaVersion":%d}`, n, name, version)),
		developerAt(n, name, version, second),
	}
}

// The records of TestSnapshotOfDecisions, by what becomes of an event of theirs.
const (
	isOpen = iota + 1
	isReplayed
	isCorrected
	isSuperseded
	isDiscarded
	isPassed // waits behind the bookmark, and is then discarded
	isOverruled
	isSkipped
	isUnread
)

// TestSnapshotOfDecisions has an operator make every decision that there is.
func TestSnapshotOfDecisions(t *testing.T) {
	s := recordingSite(t, ledgerLayout)
	s.exec("ALTER TABLE handbook_cities ADD CONSTRAINT temporary CHECK (name NOT IN ('Refused', 'Passed'))")
	s.clickHouse("ALTER TABLE {db}.dim_developer ADD CONSTRAINT temporary CHECK Name NOT IN ('Refused', 'Passed')")
	in := s.start("handbook", "developer")
	for _, events := range [][]*kgo.Record{
		cityAndDeveloper(isOpen, "Refused", 1, 1),
		cityAndDeveloper(isReplayed, "Refused", 1, 1),
		cityAndDeveloper(isCorrected, "First", 1, 1),
		cityAndDeveloper(isCorrected, " ", 2, 2),
		cityAndDeveloper(isSuperseded, "Refused", 1, 1),
		cityAndDeveloper(isSuperseded, "Newer", 2, 2),
		cityAndDeveloper(isDiscarded, "Refused", 1, 1),
		cityAndDeveloper(isPassed, "Passed", 1, 1),
		cityAndDeveloper(isOverruled, "Garbage", poisoned, 30),
		cityAndDeveloper(isOverruled, "True", 3, 2),
	} {
		s.consume(events...)
	}
	in.stop()
	s.exec("ALTER TABLE handbook_cities DROP CONSTRAINT temporary")
	s.clickHouse("ALTER TABLE {db}.dim_developer DROP CONSTRAINT temporary")

	for _, stream := range ledgerStreams {
		only := func(n int) string { return "--key=" + stream.key(n) }
		s.run(0, "dlq", "replay", stream.name, only(isReplayed))
		s.run(0, "dlq", "replay", stream.name, only(isSuperseded))
		blank := s.run(0, "dlq", "list", stream.name, "--json", only(isCorrected)).Stdout
		s.run(0, "dlq", "replay", stream.name, "--file", s.file(strings.ReplaceAll(blank, `"Name":" "`, `"Name":"Mended"`)))
		s.run(0, "dlq", "discard", stream.name, only(isDiscarded))
		s.run(0, "dlq", "discard", stream.name, only(isPassed))
		s.run(0, "rebuild", stream.name, "--trust-log", only(isOverruled))

		// No consumer has met this loss, so only its acceptance keeps the next one from reporting it.
		s.produceAndExpire(stream.source, 1, 2)
		s.run(0, "rebuild", stream.name, "--accept-loss")
	}
	s.produce(cityAndDeveloper(isSkipped, "Skipped", 1, 1)...)
	s.produce(cityAndDeveloper(isUnread, "Unread", 1, 1)...)
	for _, stream := range ledgerStreams {
		s.run(0, "skip", stream.name, s.topic(stream.source)+":0:10")
	}
	s.saveSnapshot("decisions", "dlq list handbook", "dlq list developer")
}

func TestUpgradeKeepsEveryDecisionOfEachRelease(t *testing.T) {
	afterEachUpgrade(t, "decisions", func(s *site, _ map[string]string) {
		for i, stream := range ledgerStreams {
			equal(s.T, "letters in the status of "+stream.name, s.status().Streams[i].DeadLetters, 1)
			s.wantLetters(stream, isOpen)

			// A second copy of each letter is past the bookmark, where only its resolution hides it.
			copies := s.read(stream.letters)
			for _, r := range copies {
				r.Topic = stream.letters
			}
			s.produce(copies...)
			s.wantLetters(stream, isOpen)
		}

		in := s.start()
		s.awaitCommitted(cities, developers)
		equal(s.T, lostEvents, in.metric(lostEvents), 0)
		for _, stream := range ledgerStreams {
			s.wantLetters(stream, isOpen, isSkipped)
			equal(s.T, "skipped by "+stream.name, s.countLetters(stream.name, "--code=SKIPPED"), 1)
			// All but the replayed letter are left out of the copy, and the corrected row is not ahead.
			equal(s.T, "findings of "+stream.name, s.findings(stream), map[string]int{"dead-lettered": 6, "overruled": 1})
			equal(s.T, "rows that a rebuild of "+stream.name+" mends", runJSON[audit](s, 0, "rebuild", stream.name).RepairedRows, 0)
		}
		names := []string{"Mended", "Newer", "Refused", "True", "Unread"}
		s.wantRows("SELECT name FROM handbook_cities ORDER BY name", names...)
		s.wantDimension(developerNames, names...)
	})
}

// wantLetters checks the records whose letters are listed.
func (s *site) wantLetters(stream ledgerStream, records ...int) {
	s.Helper()
	var got, want []string
	for _, letter := range parseJSONLines[struct{ Key string }](s.T, s.answer("dlq list "+stream.name)) {
		got = append(got, letter.Key)
	}
	for _, n := range records {
		want = append(want, stream.key(n))
	}
	equal(s.T, "letters of "+stream.name, got, want)
}

func (s *site) findings(stream ledgerStream) map[string]int {
	s.Helper()
	return runJSON[audit](s, 0, "verify", stream.name).counts()
}

// TestSnapshotOfLosses has retention remove 1, 2, 4, 8 and 16 events, so that any sum of them tells which count.
func TestSnapshotOfLosses(t *testing.T) {
	s := recordingSite(t, ledgerLayout)
	expire := func(partition int32, n int) {
		for _, stream := range ledgerStreams {
			s.produceAndExpire(stream.source, partition, n)
		}
	}
	runAndStore := func(n int) {
		in := s.start("handbook", "developer")
		s.produce(cityAndDeveloper(n, "Stored", 1, 1)...)
		s.awaitRows(countCities, fmt.Sprint(n))
		s.awaitDevelopers(countDevelopers, fmt.Sprint(n))
		in.stop()
	}

	expire(1, 1) // before the copy starts, so no loss
	runAndStore(1)
	expire(0, 2) // lost, and then accepted
	runAndStore(2)
	for _, stream := range ledgerStreams {
		s.run(0, "rebuild", stream.name, "--accept-loss")
	}
	expire(0, 4) // lost, and passed by the consumer
	runAndStore(3)
	// No event of these partitions is stored, so it takes their starts to tell what is lost.
	expire(1, 8)
	expire(2, 16)
	s.saveSnapshot("losses")
}

func TestUpgradeKeepsTheLossesOfEachRelease(t *testing.T) {
	afterEachUpgrade(t, "losses", func(s *site, _ map[string]string) {
		wantLost := func(events int) {
			s.Helper()
			for _, stream := range ledgerStreams {
				equal(s.T, "events lost by "+stream.name, s.findings(stream)["lost"], events)
			}
		}
		wantLost(4 + 8 + 16)

		in := s.start()
		s.awaitCommitted(cities, developers)
		for _, stream := range ledgerStreams {
			equal(s.T, "losses that are new to "+stream.name, in.metric(lostEvents, `stream="`+stream.name+`"`), 8+16)
		}
		wantLost(4 + 8 + 16)

		for _, stream := range ledgerStreams {
			s.run(0, "rebuild", stream.name, "--accept-loss")
		}
		wantLost(0)
	})
}
