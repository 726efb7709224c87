package acceptance

import (
	"strings"
	"testing"
)

func TestOutrankedVersionIsFoundAndMendedForGood(t *testing.T) {
	s := developerSite(t)
	wantMerged := func(row string) {
		t.Helper()
		s.clickHouse(merge)
		s.wantDimension("SELECT Name, SourceVersion FROM {db}.dim_developer", row)
	}
	in := s.start()
	s.consume(developer(1, "Seven", 7), developer(1, "Eight", 8), developer(1, "Seven", 7, "CreatedAt", "2026-01-01T00:00:09Z"))
	in.stop()
	wantMerged("Seven|7")
	equal(t, "findings", runJSON[audit](s, 1, "verify", "developer").counts(), map[string]int{"outranked": 1})

	equal(t, "rows mended", runJSON[audit](s, 0, "rebuild", "developer").RepairedRows, 1)
	wantMerged("Eight|8")
	s.commit(developers, 0)
	s.start()
	s.awaitCommitted(developers)
	wantMerged("Eight|8")
	equal(t, "findings after a second reading", runJSON[audit](s, 0, "verify", "developer", "--strict").counts(), map[string]int{"overruled": 1})

	s.consume(developer(1, "Nine", 9, "CreatedAt", "2026-01-01T00:00:08.5Z"))
	wantMerged("Nine|9")
	s.run(0, "verify", "developer")
}

func TestLetterReplayedBesideARefusedOneIsRebuilt(t *testing.T) {
	const alter = "ALTER TABLE {db}.dim_developer "
	s := developerSite(t)
	s.clickHouse(alter + "ADD CONSTRAINT temporary CHECK Name != 'Good', ADD CONSTRAINT lasting CHECK Name != 'Refused'")
	in := s.start()
	s.consume(developer(1, "Good", 1), developer(2, "Refused", 1))
	in.stop()
	s.clickHouse(alter + "DROP CONSTRAINT temporary")
	equal(t, "replay", runJSON[replayed](s, 1, "dlq", "replay", "developer"), replayed{Applied: 1, StillDead: 1, Resolved: 1})

	emptyAndRebuild := func(ledger string) {
		t.Helper()
		s.wantDimension("SELECT Resolution FROM {db}.pinsync_ledger FINAL WHERE Kind = 'letter' AND ConsumerGroup = '"+s.group(developers)+"'", ledger)
		s.clickHouse("TRUNCATE TABLE {db}.dim_developer")
		equal(t, ledger+": missing", runJSON[audit](s, 1, "verify", "developer").counts()["missing"], 1)
		equal(t, ledger+": rows mended", runJSON[audit](s, 0, "rebuild", "developer").RepairedRows, 1)
		s.wantDimension(developerNames, "Good")
		s.run(0, "verify", "developer")
	}
	emptyAndRebuild("replayed")

	// An earlier version of pinsync took the replay's own insert for a newer row.
	s.clickHouse("ALTER TABLE {db}.pinsync_ledger UPDATE Resolution = 'superseded' WHERE Resolution = 'replayed' SETTINGS mutations_sync = 1")
	emptyAndRebuild("superseded")
}

func TestReadingAgainLeavesDiscardedAndCorrectedEventsOut(t *testing.T) {
	s := developerSite(t)
	s.clickHouse("ALTER TABLE {db}.dim_developer ADD CONSTRAINT temporary CHECK Name != 'Refused'")
	in := s.start()
	s.consume(developer(1, "Refused", 1), developer(2, "Refused", 1))
	in.stop()
	s.run(0, "dlq", "discard", "developer", "--key="+guid(1))
	corrected := strings.ReplaceAll(s.run(0, "dlq", "list", "developer", "--json").Stdout, `"Name":"Refused"`, `"Name":"Mended"`)
	s.run(0, "dlq", "replay", "developer", "--file", s.file(corrected))
	s.clickHouse("ALTER TABLE {db}.dim_developer DROP CONSTRAINT temporary")

	s.clickHouse("DROP TABLE {db}.pinsync_positions SYNC")
	s.run(0, "migrate")
	s.start()
	s.awaitDevelopers(developerPosition, "2")
	s.wantDimension("SELECT Name FROM {db}.dim_developer", "Mended")
	s.run(0, "verify", "developer", "--strict")
}
