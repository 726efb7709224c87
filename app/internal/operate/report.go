package operate

import "github.com/pin-chessboard/pinsync/domain/audit"

// maxExamples bounds what a report lists of each sort; its counts are complete.
const maxExamples = 20

// Report is what Verify or Rebuild found, and what Rebuild did about it.
type Report struct {
	Events, Rows, Projects          int64
	Findings                        map[audit.Finding]Found
	RepairedRows, RefreshedProjects int64
	Unrepaired                      Found
}

// Found counts the cases of one finding and names the first few.
type Found struct {
	Count    int64
	Examples []string
}

// Note counts a case. It takes a function because most cases are never described.
func (r *Report) Note(finding audit.Finding, describe func() string) {
	found := r.Findings[finding]
	found.Add(describe)
	r.Findings[finding] = found
}

// Add counts a case.
func (f *Found) Add(describe func() string) {
	if f.Count++; f.Count <= maxExamples {
		f.Examples = append(f.Examples, describe())
	}
}
