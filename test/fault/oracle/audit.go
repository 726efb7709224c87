package oracle

// Audit is what `pinsync verify --strict` said of a stream.
type Audit struct {
	Stream string
	Failed bool
	// Drift and Lost are its counts of rows and of offsets.
	Drift, Lost int
	// ForOperator counts the rows that it leaves to an operator, for which the run gives no cause.
	ForOperator int
}

// CheckAudit adds the ways in which an audit of the judged scene misleads. Retention
// has taken at most the given number of offsets that are unread and not accepted as lost.
//
// An unresolved dead letter or a row that is ahead fails an audit too. Neither tells
// of a wrong copy, so the audit must also name the cause.
func (v *Verdict) CheckAudit(a Audit, unread int) {
	if wrong := v.Differences[a.Stream]; wrong > 0 && (!a.Failed || a.Drift+a.Lost == 0) {
		v.violated("verify --strict fails on a copy that differs from the truth", "%d rows differ, but %+v", wrong, a)
	}
	if a.Drift+a.ForOperator > 0 || a.Lost > unread || a.Failed && unread == 0 {
		v.violated("verify --strict raises no false alarm", "%d offsets were unread, but %+v", unread, a)
	}
}
