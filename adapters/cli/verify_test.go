package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/audit"
)

func printed(t *testing.T, write func(*table)) string {
	t.Helper()
	var out strings.Builder
	table := newTable(&out)
	write(table)
	if err := table.Flush(); err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(out.String())
}

func lastLineOf(t *testing.T, report app.Report) string {
	t.Helper()
	lines := strings.Split(printed(t, verdict{"host", "building", report}.print), "\n")
	return lines[len(lines)-1]
}

func TestVerdictNamesACommandOfTheHostForEveryFindingThatMakesACopyIncomplete(t *testing.T) {
	for _, finding := range audit.Findings() {
		line := lastLineOf(t, app.Report{Findings: map[audit.Finding]audit.Found{finding: {Count: 2}}})
		ok := strings.HasPrefix(line, "No drift. The copy is complete.")
		if finding.Incomplete() {
			ok = strings.HasPrefix(line, "The copy is NOT complete: 2 ") && strings.Count(line, "(`host ") == 1
		}
		if !ok {
			t.Errorf("%s: the last line is %q", finding, line)
		}
	}
}

func TestVerdictListsEveryCauseInItsLastLine(t *testing.T) {
	got := lastLineOf(t, app.Report{UnresolvedLetters: 3, Findings: map[audit.Finding]audit.Found{
		audit.Missing: {Count: 1}, audit.Lost: {Count: 100}, audit.Pending: {Count: 5}, audit.Overdue: {Count: 4},
	}})
	const want = "The copy is NOT complete: 1 row wrong or missing (`host rebuild building`); " +
		"3 dead letters unresolved (`host dlq list building`); 100 events lost to retention (`host rebuild building --accept-loss`); " +
		"4 events overdue (`host status`). Still on the way: 1 event."
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestVerdictCountsUncheckedRowsOnlyOfATrimmedTopic(t *testing.T) {
	report := app.Report{Findings: map[audit.Finding]audit.Found{audit.Expired: {Count: 1000}}}
	if got := lastLineOf(t, report); got != "No drift. The copy is complete." || newAuditJSON("", report).UncheckedRows != 0 {
		t.Errorf("of a whole topic: %s", got)
	}
	report.Trimmed = true
	if got := lastLineOf(t, report); got != "No drift. The copy is complete. Not checked: 1000 rows whose events have left the topic." {
		t.Errorf("of a trimmed topic: %s", got)
	}
	if got := newAuditJSON("", report); !got.Trimmed || got.UncheckedRows != 1000 {
		t.Errorf("as JSON: %+v", got)
	}
}

func TestVerdictSaysWhichFindingsTheAuditRepairs(t *testing.T) {
	repaired := []audit.Finding{audit.Missing, audit.Older, audit.Different, audit.ProjectName, audit.LetterMissing}
	for _, finding := range audit.Findings() {
		report := app.Report{Findings: map[audit.Finding]audit.Found{finding: {Count: 2}}}
		text := printed(t, verdict{"host", "building", report}.print)
		if strings.Contains(text, "the next audit") != slices.Contains(repaired, finding) {
			t.Errorf("%s:\n%s", finding, text)
		}
	}
}

func TestRebuildSaysWhatItSettlesAndWhatItLeaves(t *testing.T) {
	before := verdict{"host", "building", app.Report{Findings: map[audit.Finding]audit.Found{
		audit.Outranked: {Count: 1}, audit.Blocked: {Count: 2}, audit.Vanished: {Count: 3},
	}}}
	const (
		settled  = "Outranked rows settled for the highest version, for good: 1."
		blocked  = "2 records blocked."
		vanished = "3 rows vanished."
		accepted = "Vanished rows accepted: 3."
	)
	for _, c := range []struct {
		command rebuildCmd
		want    []string
	}{
		{rebuildCmd{}, []string{settled, blocked, vanished}},
		{rebuildCmd{TrustLog: true}, []string{vanished}},
		{rebuildCmd{AcceptLoss: true}, []string{settled, blocked, accepted}},
	} {
		text := printed(t, func(out *table) { c.command.printOutcome(out, before) })
		for _, line := range []string{settled, blocked, vanished, accepted} {
			if strings.Contains(text, line) != slices.Contains(c.want, line) {
				t.Errorf("%+v: want only %q of the four, in:\n%s", c.command, c.want, text)
			}
		}
	}
}
