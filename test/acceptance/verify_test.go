package acceptance

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

// audit is the result of `pinsync verify --json` or `pinsync rebuild --json`.
type audit struct {
	Rows, Drift       int
	Complete          bool
	UnresolvedLetters int `json:"unresolved_letters"`
	RepairedRows      int `json:"repaired_rows"`
	RefreshedProjects int `json:"refreshed_projects"`
	Findings          map[string]struct{ Count int }
}

func (a audit) counts() map[string]int {
	counts := map[string]int{}
	for finding, found := range a.Findings {
		if found.Count > 0 {
			counts[finding] = found.Count
		}
	}
	return counts
}

func TestVerifyFindsAndRebuildMendsTheReplicaWhileRunRuns(t *testing.T) {
	s := handbookSite(t)
	in := s.start()
	s.consume(record(countries, "1", `{"Id":1,"Name":"K","ReplicaVersion":1}`), region("Akmola", "2026-01-01T00:00:00.1234567Z"))
	s.consume(series(6, func(i int) *kgo.Record { return city(i, "True", 2, "MessageId", guid(i)) })...)
	s.consume(city(6, "True", 2))
	for id := 1; id <= 4; id++ {
		s.addProjects(id, id, id, "True")
	}
	equal(t, "findings before the damage", runJSON[audit](s, 0, "verify", "handbook").counts(), map[string]int{})
	member := s.memberID()

	s.exec(`DELETE FROM handbook_cities WHERE id = 1;
		UPDATE handbook_cities SET name = 'Altered' WHERE id = 2;
		UPDATE handbook_cities SET replica_version = 1 WHERE id = 3;
		UPDATE projects SET city_name = 'Altered' WHERE city_id = 4;
		UPDATE handbook_cities SET name = 'Ahead', replica_version = 9 WHERE id = 5;
		INSERT INTO handbook_cities (id, name, replica_version) VALUES (7, 'No event', 1)`)
	equal(t, "findings", runJSON[audit](s, 1, "verify", "handbook").counts(),
		map[string]int{"missing": 1, "different": 1, "older": 1, "project-name": 2, "ahead": 1, "expired": 1, "unresolved-reference": 1})
	s.contains(s.run(1, "verify", "handbook").Stdout, "city 1", "project "+guid(4), "pinsync rebuild handbook")

	mended := runJSON[audit](s, 0, "rebuild", "handbook")
	equal(t, "rows and projects mended", []int{mended.RepairedRows, mended.RefreshedProjects}, []int{3, 1})
	s.run(0, "verify", "handbook")
	s.wantRows(allCities, "1|True|2", "2|True|2", "3|True|2", "4|True|2", "5|Ahead|9", "6|True|2", "7|No event|1")
	equal(t, "project events", s.published(), []upserted{{guid(4), "Project 4", "Akmola", "True", 2}})
	equal(t, "the group's member", s.memberID(), member)
	equal(t, "failures", in.logged("failed"), nil)
}

// memberID names the only member of the handbook's group, and changes if that had to join anew.
func (s *site) memberID() string {
	s.Helper()
	groups, err := s.admin.DescribeGroups(s.Context(), s.group(cities))
	must(s.T, err)
	members := groups[s.group(cities)].Members
	equal(s.T, "members", len(members), 1)
	return members[0].MemberID
}

func TestVerifyFindsAndRebuildMendsTheDimensionWhileRunRuns(t *testing.T) {
	s := developerSite(t)
	s.start()
	s.consume(series(4, func(i int) *kgo.Record { return developer(i, "True", 2) })...)
	s.run(0, "verify", "developer")

	const alter = "ALTER TABLE {db}.dim_developer "
	s.clickHouse(alter + "DELETE WHERE DeveloperId = '" + guid(1) + "' SETTINGS mutations_sync = 1")
	s.clickHouse(alter + "UPDATE Name = 'Altered' WHERE DeveloperId = '" + guid(2) + "' SETTINGS mutations_sync = 1")
	s.clickHouse(alter + "UPDATE SourceVersion = 1 WHERE DeveloperId = '" + guid(3) + "' SETTINGS mutations_sync = 1")
	equal(t, "findings", runJSON[audit](s, 1, "verify", "developer").counts(), map[string]int{"missing": 1, "different": 1, "older": 1})

	equal(t, "rows mended", runJSON[audit](s, 0, "rebuild", "developer").RepairedRows, 3)
	s.run(0, "verify", "developer")
	s.clickHouse(merge)
	s.wantDimension("SELECT Name, SourceVersion, count() FROM {db}.dim_developer GROUP BY ALL", "True|2|4")
}

func TestALowerVersionInTheSameTickDoesNotComeBackInAMerge(t *testing.T) {
	s := developerSite(t)
	s.start()
	const at = "2026-01-01T00:00:00Z"
	s.consume(developer(1, "Newer", 2, "CreatedAt", at))
	s.consume(developer(1, "Older", 1, "CreatedAt", at))
	s.clickHouse(merge)
	s.wantDimension("SELECT Name FROM {db}.dim_developer", "Newer")
	equal(t, "findings", runJSON[audit](s, 0, "verify", "developer").counts(), map[string]int{"blocked": 1})
}

func TestEventsNotConsumedAreNoDriftAndRebuildBackfillsWithoutMovingAnything(t *testing.T) {
	s := newSite(t, layout{})
	s.produce(city(1, "N", 1), city(2, "", 1), developer(1, "N", 1), emptyGUID())
	for _, stream := range []string{"handbook", "developer"} {
		equal(t, stream, runJSON[audit](s, 0, "verify", stream).counts(), map[string]int{"not-consumed": 2})
		equal(t, stream, runJSON[audit](s, 0, "rebuild", stream).RepairedRows, 1)
	}
	s.wantRows(allCities, "1|N|1")
	s.wantDimension(developerNames, "N")
	s.wantRows("SELECT * FROM pinsync_positions")
	equal(t, "letters and offsets", s.end(letters)+s.end(developerLetters)+s.committed(cities)+s.committed(developers), 0)
}
