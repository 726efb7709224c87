package operate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// maxExamples bounds what a report lists of each sort; its counts are complete.
const maxExamples = 20

// Report is what Verify or Rebuild found, and what Rebuild did about it.
type Report struct {
	Events, Rows, Projects          int64
	Findings                        map[audit.Finding]Found
	UnresolvedLetters               int64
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

// noteSpan counts every offset of span as a case, and gives the span as one example.
func (r *Report) noteSpan(finding audit.Finding, span event.Span, why string) {
	found := r.Findings[finding]
	if found.Count += span.To - span.From; len(found.Examples) < maxExamples {
		found.Examples = append(found.Examples, fmt.Sprintf("%s:%d:%d-%d%s", span.Partition.Topic, span.Partition.Index, span.From, span.To-1, why))
	}
	r.Findings[finding] = found
}

// Drift counts the findings which mean that the copy was wrong.
func (r *Report) Drift() (drift int64) {
	for finding, found := range r.Findings {
		if finding.Drift() {
			drift += found.Count
		}
	}
	return drift
}

// Complete reports whether nothing is missing from the copy, and nothing is wrong in it.
func (r *Report) Complete() bool {
	return r.UnresolvedLetters == 0 && !slices.ContainsFunc(slices.Collect(maps.Keys(r.Findings)), audit.Finding.Incomplete)
}

// Add counts a case.
func (f *Found) Add(describe func() string) {
	if f.Count++; len(f.Examples) < maxExamples {
		f.Examples = append(f.Examples, describe())
	}
}
