package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// questions are commands whose answers an upgrade must not change.
var questions = []string{
	"get country 1", "get region 10", "get city 1", "get currency 1", "get project " + guid(1), "get developer " + guid(1),
	"dlq list handbook", "dlq list developer",
}

// TestSnapshotOfWork leaves a deployment in the middle of its work.
// Give each new table or column a value here, for the next release's snapshot.
func TestSnapshotOfWork(t *testing.T) {
	s := recordingSite(t, layout{})
	s.exec("ALTER TABLE handbook_cities ADD CONSTRAINT temporary CHECK (name <> 'Refused')")
	s.clickHouse("ALTER TABLE {db}.dim_developer ADD CONSTRAINT temporary CHECK Name != 'Refused'")
	s.addProjects(1, 2, 1, "Old")
	s.exec(`UPDATE projects SET currency_id = 1, attributes = '{"floors": 9}'`)

	in := s.start("handbook", "developer") // no relay, so the rename's events wait
	s.consume(
		record(countries, "1", `{"Id":1,"Name":"Қазақстан","ShortName":"KZ","DefaultCurrencyId":1,"DefaultLanguageId":2,"ReplicaVersion":1}`),
		record(currencies, "1", `{"Id":1,"Name":"Tenge","Code":"KZT","Symbol":"₸","IsArchived":true,"ReplicaVersion":1}`),
		region("Akmola", "2026-01-01T00:00:00.1234567Z"),
		city(1, "Old", 1), developer(1, "Old", 1))
	s.consume(city(1, "New", 2, "MessageId", "marked", "traceparent", traceParent),
		record(developers, guid(1), fmt.Sprintf(`{"Id":%q,"Name":"New","LegalName":"O'New LLC","LogoFileId":%q,"Status":"Hidden","Version":2}`, guid(1), guid(9)),
			"CreatedAt", "2026-01-01T00:00:02.1234567Z"))
	for n := 2; n <= 4; n++ {
		s.consume(city(n, "Refused", 1), developer(n, "Refused", 1))
	}
	in.stop()

	// Of each stream's letters, 2 stays open, 3 is discarded and 4 is replayed.
	s.exec("ALTER TABLE handbook_cities DROP CONSTRAINT temporary")
	s.clickHouse("ALTER TABLE {db}.dim_developer DROP CONSTRAINT temporary")
	s.run(0, "dlq", "discard", "handbook", "--key=3")
	s.run(0, "dlq", "discard", "developer", "--key="+guid(3))
	s.run(0, "dlq", "replay", "handbook", "--key=4")
	s.run(0, "dlq", "replay", "developer", "--key="+guid(4))
	s.produce(city(5, "Unread", 1), developer(5, "Unread", 1))

	s.saveSnapshot("work", questions...)
}

// recordingSite returns a site for make baseline, and skips the test in any other run.
func recordingSite(t *testing.T, l layout) *site {
	if *recordRelease == "" {
		t.Skip("runs in make baseline")
	}
	s := newSite(t, l)
	for table := range strings.FieldsSeq(s.clickHouse("SHOW TABLES FROM {db} LIKE 'pinsync%'")) {
		s.clickHouse(keepUnmerged + table)
	}
	return s
}

// saveSnapshot writes what the servers hold, and the answers to some questions.
func (s *site) saveSnapshot(scenario string, questions ...string) {
	snapshot := s.snapshot()
	for _, question := range questions {
		snapshot.Files = append(snapshot.Files, txtar.File{Name: question, Data: []byte(s.answer(question))})
	}
	snapshot.Comment = []byte("What release " + *recordRelease + " stored and answered, written by make baseline. Do not edit.\n")
	text := s.placeholders(true).Replace(string(txtar.Format(snapshot)))
	file := snapshotFile(*recordRelease, scenario)
	must(s.T, os.MkdirAll(filepath.Dir(file), 0o755))
	must(s.T, os.WriteFile(file, []byte(text), 0o644))
}
