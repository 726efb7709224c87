package cli

import (
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/audit"
)

func lastLineOf(t *testing.T, report app.Report) string {
	t.Helper()
	var out strings.Builder
	table := newTable(&out)
	verdict{"host", "building", report}.print(table)
	if err := table.Flush(); err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSpace(out.String()), "\n")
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
