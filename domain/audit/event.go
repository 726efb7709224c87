package audit

import (
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// Event is what an audit knows of one message of a topic.
type Event struct {
	Origin event.Origin
	// Snapshot is zero unless HasRow, which is false of a tombstone and of a defect.
	Snapshot          Fingerprint
	HasRow, Defective bool
	// OwnTime says that the snapshot's time is more than Kafka's timestamp.
	OwnTime bool
	// Consumed says that the copy's position is past it.
	Consumed bool
	Decision ledger.Decision
}

// LacksLetter reports whether e is a consumed defect that no dead letter accounts for. One that
// was replayed does not: the event has failed again since.
func (e Event) LacksLetter() bool {
	accounted := e.Decision.Unresolved || e.Decision.Resolved() && e.Decision.Resolution != event.Replayed
	return e.Consumed && e.Defective && !accounted
}

// Offered reports whether e has a row that the store is asked to take. It may lose to a newer one.
func (e Event) Offered() bool { return e.HasRow && e.Decision.Offered() }

// Finding says why the copy need not hold e, or is empty.
func (e Event) Finding(scope Scope) Finding {
	switch {
	case e.Decision.Overruled:
		return Overruled
	case !e.Consumed && scope == ConsumedEvents:
		return Pending
	case e.LacksLetter():
		return LetterMissing
	case e.Defective, !e.Decision.Offered(), e.Decision.Resolution == event.Superseded:
		return DeadLettered
	default:
		return ""
	}
}

// follows reports whether e came after the event at origin. Across partitions, Kafka's timestamps decide.
func (e Event) follows(origin event.Origin) bool {
	if e.Origin.Partition == origin.Partition {
		return e.Origin.Offset > origin.Offset
	}
	return e.Origin.UnixMilli >= origin.UnixMilli
}

// Scope says which events a copy is expected to hold.
type Scope uint8

const (
	// ConsumedEvents are those that the copy's positions have passed, as in a verify.
	ConsumedEvents Scope = iota
	// AllEvents also has those that are not consumed yet, as in a rebuild.
	AllEvents
)
