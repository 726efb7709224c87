package audit

import (
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// Event is what an audit knows of one message of a topic.
type Event struct {
	// Snapshot is zero unless HasRow, which is false of a tombstone and of a defect.
	Snapshot          Fingerprint
	HasRow, Defective bool
	// Consumed says that the copy's position is past it.
	Consumed bool
	Decision ledger.Decision
}

// LacksLetter reports whether e is a consumed defect that has no dead letter, resolved or not.
func (e Event) LacksLetter() bool { return e.Consumed && e.Defective && !e.Decision.HasLetter() }

// finding says why the copy need not hold e, or is empty.
func (e Event) finding(scope Scope) Finding {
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

// Scope says which events a copy is expected to hold.
type Scope uint8

const (
	// ConsumedEvents are those that the copy's positions have passed, as in a verify.
	ConsumedEvents Scope = iota
	// AllEvents also has those that are not consumed yet, as in a rebuild.
	AllEvents
)
