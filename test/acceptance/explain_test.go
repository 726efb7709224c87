package acceptance

import (
	"strings"
	"testing"
)

// explanation is the result of `pinsync explain --json`.
type explanation struct {
	Record, Finding string
	Row             struct {
		Fields   map[string]any
		StoredAt string `json:"stored_at"`
	}
	Events  []struct{ Fate string }
	Sources []explanation
}

func (x explanation) fates() (fates []string) {
	for _, e := range x.Events {
		fates = append(fates, e.Fate)
	}
	return fates
}

// audits is the result of `pinsync verify --json`, with no stream.
type audits struct {
	Streams []audit
	Errors  map[string]string
}

func TestAnOperatorAsksWhyAndChecksEveryStreamAtOnce(t *testing.T) {
	s := newSite(t, layout{})
	s.set("PINSYNC_VERIFY_EVERY=0")
	in := s.start()
	s.consume(region("Akmola", "2026-01-01T00:00:00Z"), city(7, "Astana", 1), city(7, "Nur-Sultan", 3), city(7, "Late", 2), city(7, " ", 4))
	s.consume(developer(1, "Old", 1), developer(1, "New", 2), developer(2, " ", 1))
	in.stop()
	s.addProjects(1, 1, 7, "Nur-Sultan")

	x := runJSON[explanation](s, 0, "explain", "project", guid(1)).Sources[1]
	equal(t, "the city", []any{x.Record, x.Row.Fields["Name"], x.Row.StoredAt != ""}, []any{"city 7", "Nur-Sultan", true})
	equal(t, "its fates", x.fates(), []string{"replaced", "stored", "stale", "dead-letter"})
	s.contains(s.run(0, "explain", "developer", guid(1)).Stdout, `Name "Old" -> "New"`, s.topic(developers)+":0:1. That is right.")
	s.contains(s.run(1, "explain", "city", "8").Stdout, "city 8: no row")

	listed := s.run(0, "dlq", "list", "--json")
	equal(t, "letters", strings.Count(listed.Stdout, "\n"), 2)
	equal(t, "progress without a terminal", listed.Stderr, "")
	s.contains(s.run(0, "verify").Stdout, "NOT complete: handbook, developer.")

	s.exec(`UPDATE handbook_cities SET name = 'Edited'`)
	s.contains(s.run(1, "verify", "--examples=0").Stdout, `city 7: Name is "Edited", and should be "Nur-Sultan"`)

	s.set("PINSYNC_HANDBOOK_CITIES_TOPIC=another")
	all := runJSON[audits](s, 2, "verify")
	equal(t, "streams that were verified", len(all.Streams), 1)
	s.contains(all.Errors["handbook"], "handbook.topics.city")
	s.contains(s.run(2, "dlq", "list").Stdout, s.topic(developers)+":0:2")
}
