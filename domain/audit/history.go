package audit

import "time"

// Verdict is what an audit left after its repairs.
type Verdict struct {
	// At is when it ended. It is zero if there has been none.
	At time.Time
	// Findings counts the cases of each finding that keeps the copy from being complete.
	Findings map[Finding]int64
	Complete bool
}

// Drift counts the findings which mean that the copy is wrong.
func (v Verdict) Drift() int64 {
	var drift int64
	for finding, cases := range v.Findings {
		if finding.Drift() {
			drift += cases
		}
	}
	return drift
}
