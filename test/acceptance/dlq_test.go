package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// replayed is the result of `pinsync dlq replay --json`.
type replayed struct {
	Applied, Stale, Duplicate, Resolved int
	StillDead                           int `json:"still_dead"`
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
	s.consume(city(2, "Newer", 2), developer(2, "Newer", 2))

	streams := []string{"handbook", "developer"}
	for _, stream := range streams {
		s.contains(s.run(0, "dlq", "list", stream).Stdout, ":0:0", ":0:1", "STORE_REFUSED", "temporary")
		equal(t, "under the constraint", runJSON[replayed](s, 1, "dlq", "replay", stream), replayed{Stale: 1, StillDead: 1, Resolved: 1})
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
	equal(t, "discarded", runJSON[map[string]int](s, 0, "dlq", "discard", "handbook", "--key=2")["discarded"], 1)
	equal(t, "waiting", s.status().Streams[0].DeadLetters, 2)
	s.run(0, "dlq", "discard", "handbook", "--all")
	equal(t, "waiting", s.countLetters("handbook"), 0)
	s.wantRows(allCities)
}

func TestLetterThatLostToAResendOfItsVersionIsNoDrift(t *testing.T) {
	s := handbookSite(t)
	s.exec("ALTER TABLE handbook_cities ADD CHECK (name <> 'Refused')")
	s.start()
	s.consume(city(1, "Refused", 5))
	s.consume(city(1, "Sent again", 5))

	equal(t, "replay", runJSON[replayed](s, 0, "dlq", "replay", "handbook"), replayed{Stale: 1, Resolved: 1})
	s.run(0, "verify", "handbook")
}
