package audit

// Finding is the way in which a stored row and its topic disagree.
type Finding string

// Drift: the copy is wrong, and a rebuild repairs it.
const (
	Missing     Finding = "missing"      // a consumed event has no row
	Older       Finding = "older"        // the row's version is below the topic's
	Different   Finding = "different"    // the same version, other content
	ProjectName Finding = "project-name" // a project shows another name than the replica
)

// Not drift: worth knowing, but nothing that a rebuild should change.
const (
	Pending      Finding = "not-consumed"         // an event that the group has yet to store
	DeadLettered Finding = "dead-lettered"        // an event that was set aside
	Unresolved   Finding = "unresolved-reference" // a reference to a record that is not in the replica
	Ahead        Finding = "ahead"                // the row's version is above the topic's
	Expired      Finding = "expired"              // the topic no longer has an event for the row
)

// Findings returns every finding, drift first.
func Findings() []Finding {
	return []Finding{Missing, Older, Different, ProjectName, Pending, DeadLettered, Unresolved, Ahead, Expired}
}

// Drift reports whether f means that the copy is wrong.
func (f Finding) Drift() bool {
	return f == Missing || f == Older || f == Different || f == ProjectName
}
