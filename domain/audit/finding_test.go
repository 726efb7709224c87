package audit_test

import (
	"slices"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/audit"
)

func TestFindingsListsDriftFirst(t *testing.T) {
	drift := []audit.Finding{"missing", "older", "outranked", "different", "project-name"}
	want := slices.Concat(drift, []audit.Finding{
		"lost", "overdue", "letter-missing", "not-consumed", "dead-lettered", "unresolved-reference", "ahead", "blocked", "vanished", "expired", "overruled",
	})
	if got := audit.Findings(); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for _, finding := range want {
		if finding.Drift() != slices.Contains(drift, finding) {
			t.Errorf("%s: Drift is %t", finding, finding.Drift())
		}
	}
}
