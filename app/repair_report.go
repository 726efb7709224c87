package app

import (
	"github.com/pin-chessboard/pinsync/app/internal/operate"
	"github.com/pin-chessboard/pinsync/domain/audit"
)

// Report is what Verify or Rebuild found, and what Rebuild did about it.
type Report struct {
	// Events, Rows and Projects count what was read.
	Events, Rows, Projects int64
	Findings               map[audit.Finding]Found
	// UnresolvedLetters counts the dead letters that wait for an operator.
	UnresolvedLetters int64

	// RepairedRows and RefreshedProjects count what Rebuild wrote.
	RepairedRows, RefreshedProjects int64
	// Unrepaired is the drift whose repair the store refused.
	Unrepaired Found
}

// Found counts the cases of one finding and names the first few.
type Found struct {
	Count    int64
	Examples []string
}

// Drift counts the findings which mean that the copy was wrong.
func (r Report) Drift() int64 { return r.internal().Drift() }

// Complete reports whether the copy has all that it should: no drift, no unresolved
// dead letter, no row that is ahead, and no event that is lost or overdue.
func (r Report) Complete() bool { return r.internal().Complete() }

func (r Report) internal() *operate.Report {
	report := &operate.Report{Findings: map[audit.Finding]operate.Found{}, UnresolvedLetters: r.UnresolvedLetters}
	for finding, found := range r.Findings {
		if found.Count > 0 {
			report.Findings[finding] = operate.Found(found)
		}
	}
	return report
}

func newReport(r operate.Report) Report {
	report := Report{
		Events: r.Events, Rows: r.Rows, Projects: r.Projects, Findings: map[audit.Finding]Found{}, UnresolvedLetters: r.UnresolvedLetters,
		RepairedRows: r.RepairedRows, RefreshedProjects: r.RefreshedProjects, Unrepaired: Found(r.Unrepaired),
	}
	for finding, found := range r.Findings {
		report.Findings[finding] = Found(found)
	}
	return report
}
