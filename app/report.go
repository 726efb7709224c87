package app

import "github.com/pin-chessboard/pinsync/domain/audit"

// maxExamples bounds what a report lists of each sort; its counts are complete.
const maxExamples = 20

// Report is what Verify or Rebuild found, and what Rebuild did about it.
type Report struct {
	// Events, Rows and Projects count what was read.
	Events, Rows, Projects int64
	Findings               map[audit.Finding]Found

	// RepairedRows and RefreshedProjects count what Rebuild wrote.
	RepairedRows, RefreshedProjects int64
	// Unrepaired is the drift that the store did not let Rebuild mend.
	Unrepaired Found
}

// Found counts the cases of one finding and names the first few.
type Found struct {
	Count    int64
	Examples []string
}

// Drift counts the findings which mean that the copy was wrong.
func (r Report) Drift() int64 {
	var drift int64
	for finding, found := range r.Findings {
		if finding.Drift() {
			drift += found.Count
		}
	}
	return drift
}

// note takes a function because most cases are only counted.
func (r *Report) note(finding audit.Finding, describe func() string) {
	found := r.Findings[finding]
	found.add(describe)
	r.Findings[finding] = found
}

func (f *Found) add(describe func() string) {
	if f.Count++; f.Count <= maxExamples {
		f.Examples = append(f.Examples, describe())
	}
}
