// Package ledger holds what operators and consumers have decided about a stream's events,
// and the rules by which every reader understands it.
package ledger

import (
	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// Kind is a sort of entry. Its text is stored, so it never changes.
type Kind string

// The kinds, each with the fields of an Entry that it uses.
const (
	// Letter is a dead letter that is resolved: Origin and Resolution, which is empty if
	// the event has failed again since.
	Letter Kind = "letter"
	// Overruled is an event that a rebuild has put below another: Origin. It is Closed once a
	// rebuild has taken that back.
	Overruled Kind = "overruled"
	// Skip is an event that the consumer is to dead-letter: Origin. It is Closed once the
	// consumer is past it.
	Skip Kind = "skip"
	// Correction is a row that came from a corrected event, which no topic holds: Record and Version,
	// and the Origin of its letter if that is known.
	Correction Kind = "correction"
	// Start is the offset at which the copy began in a partition: Origin, TopicID, and End, which
	// is where the log then ended, or 0. It is Closed once that is stored and the projects are reconciled.
	Start Kind = "start"
	// Loss is offsets that retention removed before they were stored: Origin, TopicID and End.
	// It is Closed once an operator has accepted it.
	Loss Kind = "loss"
	// Bookmark is how far a partition of the dead-letter topic has been read: Origin, TopicID and End.
	Bookmark Kind = "bookmark"
	// Straggler is a run of unresolved letters before the Bookmark: Origin, TopicID, and its end
	// as both Version and End.
	Straggler Kind = "straggler"
	// Frontier is the latest time that a dimension has stored of a partition, up to its position:
	// Origin, TopicID, and End in Unix nanoseconds.
	Frontier Kind = "frontier"
	// Census is how many entities the copy had when they were last counted: End.
	Census Kind = "census"
)

// Kinds returns every kind.
func Kinds() []Kind {
	return []Kind{Letter, Overruled, Skip, Correction, Start, Loss, Bookmark, Straggler, Frontier, Census}
}

// Key says what an entry is about. The fields that its kind does not use are zero.
type Key struct {
	Kind Kind
	// Origin is an event. For an offset alone, its UnixMilli is 0.
	Origin event.Origin
	// TopicID tells a topic from its predecessor, which used the same offsets.
	TopicID uuid.UUID
	// Record and Version identify a snapshot of a row.
	Record  uuid.UUID
	Version int64
}

// Entry is one fact. A later one with the same Key replaces it.
type Entry struct {
	Key
	Resolution event.Resolution
	// End is the offset that follows a span.
	End int64
	// Closed says that the entry needs no more attention.
	Closed bool
}
