package audit

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// A report's counts are complete, but it lists only some cases of each sort.
const (
	MaxExamples = 20 // by default
	AllExamples = math.MaxInt
)

// Report is what a verify or a rebuild found, and what the rebuild did about it.
type Report struct {
	// Events, Rows and Projects count what was read.
	Events, Rows, Projects int64
	Findings               map[Finding]Found
	// Examples is how many each finding may have. Zero means MaxExamples.
	Examples int
	// Differences has one for each example of Different, in a verify.
	Differences []Difference
	// UnresolvedLetters counts the dead letters that wait for an operator.
	UnresolvedLetters int64

	// OutboxOverdue says that one case of Overdue is the outbox's oldest event.
	OutboxOverdue bool

	// Trimmed says that a topic no longer starts where the copy began, so that the rows which are
	// Expired could not be checked.
	Trimmed bool

	// RepairedRows and RefreshedProjects count what the rebuild wrote.
	RepairedRows, RefreshedProjects int64
	// Unrepaired is the drift whose repair the store refused.
	Unrepaired Found
}

// Found counts the cases of one finding and names the first few.
type Found struct {
	Count    int64
	Examples []string
}

// Add counts cases, which make one example. It takes a function because most are never described.
func (f *Found) Add(cases int64, describe func() string) { f.add(cases, describe, MaxExamples) }

func (f *Found) add(cases int64, describe func() string, examples int) {
	f.Count += cases
	if len(f.Examples) < examples {
		f.Examples = append(f.Examples, describe())
	}
}

// Note counts one case.
func (r *Report) Note(finding Finding, describe func() string) { r.NoteCases(finding, 1, describe) }

// NoteSpan counts every offset of span as a case. The example is the span, followed by why.
func (r *Report) NoteSpan(finding Finding, span event.Span, why string) {
	r.NoteCases(finding, span.To-span.From, func() string {
		return fmt.Sprintf("%s:%d:%d-%d%s", span.Partition.Topic, span.Partition.Index, span.From, span.To-1, why)
	})
}

// NoteCases counts cases, which make one example.
func (r *Report) NoteCases(finding Finding, cases int64, describe func() string) {
	if r.Findings == nil {
		r.Findings = map[Finding]Found{}
	}
	found := r.Findings[finding]
	found.add(cases, describe, r.examples())
	r.Findings[finding] = found
}

func (r Report) examples() int { return cmp.Or(r.Examples, MaxExamples) }

// WantsExample reports whether the next case of a finding will be listed.
func (r Report) WantsExample(finding Finding) bool {
	return len(r.Findings[finding].Examples) < r.examples()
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

// Complete reports whether the copy has all that it should: no unresolved dead letter, and no
// finding that is Incomplete.
func (r Report) Complete() bool { return r.Verdict(nil, time.Time{}).Complete }

// Verdict returns what is left of the findings once so many of each are mended.
func (r Report) Verdict(mended map[Finding]int64, at time.Time) Verdict {
	left := map[Finding]int64{}
	for finding, found := range r.Findings {
		if cases := found.Count - mended[finding]; finding.Incomplete() && cases > 0 {
			left[finding] = cases
		}
	}
	return Verdict{At: at, Findings: left, Complete: len(left) == 0 && r.UnresolvedLetters == 0}
}

// Names holds the name of each region and city that some project does not show.
type Names map[Key]string
