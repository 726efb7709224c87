package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
)

// replayed is the result of `pinsync dlq replay --json`.
type replayed struct {
	Applied, Stale, Duplicate, Resolved int
	StillDead                           int `json:"still_dead"`
}

// discarded is the result of `pinsync dlq discard --json`.
type discarded struct {
	Discarded  int
	WouldApply int `json:"would_apply"`
}

func (s *site) file(content string) string {
	path := filepath.Join(s.TempDir(), "file")
	must(s.T, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (s *site) countLetters(stream string, filters ...string) int {
	s.Helper()
	return strings.Count(s.run(0, append([]string{"dlq", "list", stream, "--json"}, filters...)...).Stdout, "\n")
}

func TestEventRefusedByATemporaryConstraintIsListedAndThenReplayed(t *testing.T) {
	s := newSite(t, layout{})
	s.exec("ALTER TABLE handbook_cities ADD CONSTRAINT temporary CHECK (name <> 'Refused')")
	s.clickHouse("ALTER TABLE {db}.dim_developer ADD CONSTRAINT temporary CHECK Name != 'Refused'")
	s.addProjects(1, 1, 1, "Old")
	s.start()
	s.consume(city(1, "Refused", 1, "MessageId", "m"), city(2, "Refused", 1), developer(1, "Refused", 1), developer(2, "Refused", 1))
	streams := []string{"handbook", "developer"}
	for _, stream := range streams {
		s.contains(s.run(0, "dlq", "list", stream).Stdout, ":0:0", ":0:1", "STORE_REFUSED", "temporary")
	}

	s.consume(city(2, "Newer", 2), developer(2, "Newer", 2))
	for _, stream := range streams {
		s.eventually("the superseded letter to be resolved", func() bool { return s.countLetters(stream) == 1 })
		equal(t, "under the constraint", runJSON[replayed](s, 1, "dlq", "replay", stream), replayed{StillDead: 1})
		equal(t, "dead letters are no drift", runJSON[audit](s, 0, "verify", stream).Findings["dead-lettered"].Count, 2)
	}
	s.exec("ALTER TABLE handbook_cities DROP CONSTRAINT temporary")
	s.clickHouse("ALTER TABLE {db}.dim_developer DROP CONSTRAINT temporary")
	for _, stream := range streams {
		equal(t, "dry run", runJSON[replayed](s, 0, "dlq", "replay", stream, "--dry-run"), replayed{Applied: 1})
		equal(t, "listed after a dry run", s.countLetters(stream), 1)
		equal(t, "replay", runJSON[replayed](s, 0, "dlq", "replay", stream), replayed{Applied: 1, Resolved: 1})
		s.contains(s.run(0, "dlq", "list", stream).Stdout, "No dead letters.")
		s.run(0, "verify", stream)
	}

	s.wantRows(allCities, "1|Refused|1", "2|Newer|2")
	equal(t, "project events", s.published(), []upserted{{guid(1), "Project 1", "Akmola", "Refused", 2}})
	s.wantDimension(developerNames, "Newer", "Refused")
	equal(t, "ends of the sources and the letters", []int64{s.end(cities), s.end(developers), s.end(letters), s.end(developerLetters)}, []int64{3, 3, 2, 2})
}

func TestCorrectedFileResolvesItsLettersHoweverAnEditorSavedIt(t *testing.T) {
	s := handbookSite(t)
	s.start()
	s.consume(city(1, " ", 1), city(2, " ", 1))
	corrected := strings.ReplaceAll(s.run(0, "dlq", "list", "handbook", "--json").Stdout, `"Name":" "`, `"Name":"Mended"`)

	s.contains(s.run(2, "dlq", "replay", "handbook", "--file", s.file(corrected+"{oops\n")).Stderr, "line 3")
	s.wantRows(allCities)
	saved := s.file("\uFEFF" + strings.ReplaceAll(corrected, "\n", "\r\n\r\n"))
	equal(t, "replay", runJSON[replayed](s, 0, "dlq", "replay", "handbook", "--file", saved), replayed{Applied: 2, Resolved: 2})
	s.wantRows(allCities, "1|Mended|1", "2|Mended|1")
	equal(t, "letters", s.countLetters("handbook"), 0)
	s.run(0, "verify", "handbook", "--strict")
}

func TestFiltersChooseWhatIsListedAndDiscarded(t *testing.T) {
	s := handbookSite(t)
	s.start()
	s.consume(city(1, "", 1), record(cities, "2", "{"), region("", "2026-01-01T00:00:00Z"))
	for filter, want := range map[string]int{
		"--key=2": 1, "--code=invalid_field": 2, "--topic=" + s.topic(regions): 1, fmt.Sprintf("--id=%s:0:1", s.topic(cities)): 1,
		"--since=2020-01-01T00:00:00Z": 3, "--until=2020-01-01T00:00:00Z": 0,
	} {
		equal(t, filter, s.countLetters("handbook", filter), want)
	}

	s.contains(s.run(2, "dlq", "discard", "handbook").Stderr, "--all")
	equal(t, "discarded", runJSON[discarded](s, 0, "dlq", "discard", "handbook", "--key=2"), discarded{Discarded: 1})
	s.contains(s.run(1, "dlq", "discard", "handbook", "--key=2").Stdout, "No unresolved letter matches")
	equal(t, "waiting", s.status().Streams[0].DeadLetters, 2)
	s.run(0, "dlq", "discard", "handbook", "--all")
	equal(t, "waiting", s.countLetters("handbook"), 0)
	s.run(0, "dlq", "discard", "handbook", "--all")
	s.wantRows(allCities)
}

func TestDiscardSaysWhatWouldApplyAndIsTakenBack(t *testing.T) {
	s := newSite(t, layout{})
	s.exec("ALTER TABLE handbook_cities ADD CONSTRAINT temporary CHECK (name <> 'Refused')")
	s.clickHouse("ALTER TABLE {db}.dim_developer ADD CONSTRAINT temporary CHECK Name != 'Refused'")
	s.start()
	s.consume(city(1, "Refused", 1), city(2, " ", 1), developer(1, "Refused", 1), developer(2, " ", 1))
	s.exec("ALTER TABLE handbook_cities DROP CONSTRAINT temporary")
	s.clickHouse("ALTER TABLE {db}.dim_developer DROP CONSTRAINT temporary")

	for _, stream := range []string{"handbook", "developer"} {
		equal(t, "dry run", runJSON[discarded](s, 0, "dlq", "discard", stream, "--all", "--dry-run"), discarded{Discarded: 2, WouldApply: 1})
		s.contains(s.run(0, "dlq", "discard", stream, "--all").Stdout, "1 of them would now apply", "dlq replay "+stream+" --discarded")
		equal(t, "discarded", s.countLetters(stream, "--discarded"), 2)
		equal(t, "replay", runJSON[replayed](s, 1, "dlq", "replay", stream, "--discarded"), replayed{Applied: 1, StillDead: 1, Resolved: 1})
		equal(t, "discarded and unresolved", []int{s.countLetters(stream, "--discarded"), s.countLetters(stream)}, []int{1, 0})
		s.run(0, "verify", stream)
	}
	s.wantRows(allCities, "1|Refused|1")
	s.wantDimension(developerNames, "Refused")
}

func TestADeadLetterTopicThatExpiresIsReportedAndSoAreItsLostLetters(t *testing.T) {
	s := newSite(t, layout{noClickHouse: true, configs: map[string]map[string]*string{letters: {"retention.ms": new("86400000")}}})
	s.set("PINSYNC_VERIFY_EVERY=0")
	s.contains(s.run(1, "topics", "--sample=0").Stdout, "lossy", "expires records after 24h", "retention.ms=-1")
	in := s.start()
	in.awaitLog("unresolved dead letters can be lost")
	s.consume(city(1, " ", 1))

	offsets := kadm.Offsets{}
	offsets.AddOffset(s.topic(letters), 0, 1, -1)
	_, err := s.admin.DeleteRecords(s.Context(), offsets)
	must(t, err)
	s.eventually("the loss to be counted", func() bool { return in.metric(lostEvents) == 1 })
	s.contains(s.run(0, "status").Stdout, "1 offset of its dead-letter topic lost unresolved")
}

func TestLetterThatLostToAResendOfItsVersionIsNoDrift(t *testing.T) {
	s := handbookSite(t)
	s.exec("ALTER TABLE handbook_cities ADD CHECK (name <> 'Refused')")
	s.set("PINSYNC_VERIFY_EVERY=0") // An audit would resolve the letter first.
	s.start()
	s.consume(city(1, "Refused", 5))
	s.consume(city(1, "Sent again", 5))

	equal(t, "replay", runJSON[replayed](s, 0, "dlq", "replay", "handbook"), replayed{Stale: 1, Resolved: 1})
	s.run(0, "verify", "handbook")
}
