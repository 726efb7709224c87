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

// History is what a store remembers of its copy's audits.
type History struct {
	Verdict Verdict
	Took    time.Duration
	// Shape and Mark are those of the Moment at which the last audit began.
	Shape string
	Mark  int64
	// Letters is how many it left unresolved.
	Letters int64
	// Asked counts the requests for an audit, and Answered those that came before the last one began.
	Asked, Answered int64
	// Again, unless it is zero, is a time after which one more is due.
	Again time.Time
	// Had is the most entities that the copy had before their number fell, and Vanished how many of
	// them the topics could not bring back. Both stay until an operator accepts the loss.
	Had, Vanished int64
}

// Equal reports whether h is other, also after a store has kept it. A verdict is known by its time.
func (h History) Equal(other History) bool {
	counts := func(h History) [4]int64 { return [...]int64{h.Asked, h.Answered, h.Had, h.Vanished} }
	return h.Verdict.At.Equal(other.Verdict.At) && h.Again.Equal(other.Again) && counts(h) == counts(other)
}

// Moment is a copy as it is now.
type Moment struct {
	Now time.Time
	// Shape identifies its definition and its columns.
	Shape string
	// Mark changes when an event is stored.
	Mark int64
	// Letters counts the unresolved dead letters.
	Letters int64
}

// Schedule says how often a copy is audited.
type Schedule struct {
	Every time.Duration
	// Soon is the least time after which a copy that is not complete is looked at again.
	Soon time.Duration
}

// Reason is why an audit is due.
type Reason string

// The reasons.
const (
	NotDue     Reason = ""
	First      Reason = "first"
	Requested  Reason = "requested"
	Reshaped   Reason = "changed"
	Regular    Reason = "scheduled"
	Incomplete Reason = "incomplete"
)

// restFactor keeps the audits of a copy that stays incomplete to a hundredth of the time.
const restFactor = 100

// Due says why an audit is due.
func (s Schedule) Due(h History, m Moment) Reason {
	age := m.Now.Sub(h.Verdict.At)
	unsettled := !h.Verdict.Complete || m.Letters > 0
	moved := h.Mark != m.Mark || h.Letters != m.Letters
	switch {
	case h.Verdict.At.IsZero():
		return First
	case h.Asked > h.Answered, m.Now.After(h.Again) && h.Verdict.At.Add(-h.Took).Before(h.Again):
		return Requested
	case h.Shape != m.Shape:
		return Reshaped
	case age >= s.Every, age < -s.Every: // The clock that wrote it may have been wrong.
		return Regular
	case unsettled && moved && age >= max(s.Soon, restFactor*h.Took):
		return Incomplete
	default:
		return NotDue
	}
}

// Vanish returns how many entities are gone for good. census is their last count, and left is how
// many the copy has or its topics can bring back.
func (h History) Vanish(census, left int64) int64 { return max(h.Vanished, max(h.Had, census)-left) }
