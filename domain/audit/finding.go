package audit

// Finding is the way in which a stored row and its topic disagree.
type Finding string

// Drift: the copy is wrong, and a rebuild repairs it.
const (
	Missing     Finding = "missing"      // a consumed event has no row
	Older       Finding = "older"        // the row's version is below the topic's
	Outranked   Finding = "outranked"    // a lower version has replaced a higher one, by its own later time
	Different   Finding = "different"    // the same version, other content
	ProjectName Finding = "project-name" // a project shows another name than the replica
)

// Not drift, but the copy is not complete.
const (
	Lost          Finding = "lost"           // an offset that retention removed before it was stored
	Overdue       Finding = "overdue"        // an event that has waited longer than the stream promises
	LetterMissing Finding = "letter-missing" // a consumed defect that has no dead letter
	Ahead         Finding = "ahead"          // the row's version is above the topic's
	Blocked       Finding = "blocked"        // a record's last event lost to the row, and is no resend
	Vanished      Finding = "vanished"       // an entity that the copy had, and the topics cannot bring back
)

// Worth knowing, but nothing is wrong.
const (
	Pending      Finding = "not-consumed"         // an event that the group has yet to store
	DeadLettered Finding = "dead-lettered"        // an event that was set aside
	Unresolved   Finding = "unresolved-reference" // a reference to a record that is not in the replica
	Expired      Finding = "expired"              // the topic no longer has an event for the row
	Overruled    Finding = "overruled"            // an event that a rebuild has set aside
)

// Findings returns every finding, drift first.
func Findings() []Finding {
	return []Finding{
		Missing, Older, Outranked, Different, ProjectName,
		Lost, Overdue, LetterMissing, Pending, DeadLettered, Unresolved, Ahead, Blocked, Vanished, Expired, Overruled,
	}
}

// Drift reports whether f means that the copy is wrong.
func (f Finding) Drift() bool {
	return f == Missing || f == Older || f == Outranked || f == Different || f == ProjectName
}

// Repairable reports whether f is drift that has one right answer.
func (f Finding) Repairable() bool { return f.Drift() && f != Outranked }

// Incomplete reports whether f means that the copy cannot be called complete.
func (f Finding) Incomplete() bool {
	return f.Drift() || f == Lost || f == Overdue || f == LetterMissing || f == Ahead || f == Blocked || f == Vanished
}
