package audit

import (
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// Explanation says why a row is as it is.
type Explanation struct {
	// Name is the record's, as in "city 7".
	Name string
	// Row is nil if the copy has none.
	Row *StoredRow
	// Finding is what a verify says of the row, or empty if it is right.
	Finding Finding
	// Differences lead from a wrong row to what it should hold.
	Differences []Change
	// Corrected says that the row is of an event that an operator has replayed from a file.
	Corrected bool

	// Topic is the one that its events are on. A project has none.
	Topic string
	// Events are in the order of their partitions and offsets.
	Events []Step
	// Earlier counts the events before those, which did not fit in memory.
	Earlier int64
	// Removed counts the topic's offsets that retention has removed, and Lost those of them that were not stored.
	Removed, Lost int64

	// Sources are a project's region and city.
	Sources []Explanation
}

// StoredRow is a row as the copy has it.
type StoredRow struct {
	Fields []Field
	// Version is a number or, for a region, a time.
	Version Value
	// StoredAt is when pinsync last wrote it. Only the replica records that.
	StoredAt time.Time
	// Time is a dimension's time column, which comes from the event.
	Time time.Time
}

// Step is one of a record's events.
type Step struct {
	Origin event.Origin
	// Key is the Kafka key.
	Key       string
	MessageID string
	TraceID   string
	// Time is the event's own or, failing that, Kafka's timestamp.
	Time time.Time
	// Version is as in StoredRow, and empty if it cannot be read.
	Version Value
	// Changes lead from the row before it to its own, also if it was never stored.
	Changes []Change
	// First says that no row came before it.
	First bool

	Fate Fate
	// InRow says that the stored row has its version and its content.
	InRow bool
	// LostTo is the version that the row had when a stale event came.
	LostTo Value
	// Letter is the state of its dead letter: LetterUnresolved, LetterLacking, an event.Resolution, or empty for none.
	Letter LetterState
	// Defect says why it fails, or why it failed when its letter was written. It may be nil.
	Defect *event.Defect
}

// Fate is what became of an event. Nobody records that for each: it is what the consumer's Rule
// makes of the events that the topic still holds, and of the ledger.
type Fate string

// The fates.
const (
	FateStored     Fate = "stored"       // the row is of this event
	FateExpected   Fate = "expected"     // the row should be of this event, and is not
	FateReplaced   Fate = "replaced"     // it was stored, until a newer one came
	FateStale      Fate = "stale"        // it lost to the row before it
	FateDuplicate  Fate = "duplicate"    // it changed nothing, and has the MessageId of one that was stored
	FatePending    Fate = "not-consumed" // the copy's position is not past it
	FateDeadLetter Fate = "dead-letter"  // it failed
	FateSkipped    Fate = "skipped"      // an operator has had it made a dead letter
	FateDiscarded  Fate = "discarded"    // an operator has thrown its dead letter away
	FateOverruled  Fate = "overruled"    // a rebuild has set it aside
	FateTombstone  Fate = "tombstone"    // it has no value, and deletes nothing
)

// LetterState says where a dead letter stands.
type LetterState string

// The states of a letter that has no event.Resolution.
const (
	LetterUnresolved LetterState = "unresolved"
	LetterLacking    LetterState = "missing"
)

// NoteLetter takes the defect that the event's dead letter gives.
func (s *Step) NoteLetter(defect event.Defect) {
	s.Defect = &defect
	if s.Letter == LetterUnresolved && s.Fate == FateDeadLetter && defect.Code == event.CodeSkipped {
		s.Fate = FateSkipped
	}
}
