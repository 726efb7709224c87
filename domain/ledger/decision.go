package ledger

import "github.com/pin-chessboard/pinsync/domain/event"

// Decision is what was decided about one event. The zero value is that of most events: nothing.
type Decision struct {
	// Unresolved says that the event has a dead letter that waits for an operator.
	Unresolved bool
	// Resolution is how its dead letter was settled, if it was.
	Resolution event.Resolution
	Overruled  bool
	// Skipped says that the event has a skip which is not closed.
	Skipped bool
}

// Resolved reports whether the event has a dead letter that is settled.
func (d Decision) Resolved() bool { return d.Resolution != "" }

// HasLetter reports whether the event has a dead letter, resolved or not.
func (d Decision) HasLetter() bool { return d.Unresolved || d.Resolved() }

// Barred reports whether a consumer must not store the event: another has taken its place, or
// an operator has thrown it away.
func (d Decision) Barred() bool {
	return d.Overruled || d.Resolution == event.Discarded || d.Resolution == event.Corrected
}

// Offered reports whether the store was asked to take the event, if it is valid and consumed.
// It may have lost to a newer one.
func (d Decision) Offered() bool {
	return !d.Barred() && (d.Resolved() || !d.Unresolved)
}

// Skips reports whether a consumer must dead-letter the event. A skip is used up by its letter, so
// one that was never closed stops counting when the letter is resolved.
func (d Decision) Skips() bool { return d.Skipped && !d.Resolved() }

// ReopensOnFailure reports whether a new letter of the event is unresolved again. A replay settled
// one attempt. The other resolutions say that the copy does not need the event.
func (d Decision) ReopensOnFailure() bool { return d.Resolution == event.Replayed && !d.Overruled }

// Skip returns the entries after which d.Skips is true, or none if the event is barred.
func (d Decision) Skip(origin event.Origin) []Entry {
	switch {
	case d.Barred():
		return nil
	case d.Resolved():
		return []Entry{Reopen(origin), SkipEvent(origin)}
	}
	return []Entry{SkipEvent(origin)}
}

// Decisions holds the decision about each event that has one.
type Decisions map[event.Origin]Decision

// DecisionKinds returns the kinds of entry that make up a Decision.
func DecisionKinds() []Kind { return []Kind{Letter, Overruled, Skip} }

// Add takes in the entries that are about an event, and ignores the others.
func (all Decisions) Add(entries []Entry) {
	for _, entry := range entries {
		d := all[entry.Origin]
		switch entry.Kind {
		case Letter:
			d.Resolution = entry.Resolution
		case Overruled:
			d.Overruled = !entry.Closed
		case Skip:
			d.Skipped = !entry.Closed
		default:
			continue
		}
		all[entry.Origin] = d
	}
}

// AddUnresolved takes in a dead letter that waits.
func (all Decisions) AddUnresolved(letter event.Origin) {
	d := all[letter]
	d.Unresolved = true
	all[letter] = d
}

// Resolve returns the entry that settles a dead letter.
func Resolve(letter event.Origin, how event.Resolution) Entry {
	return Entry{Key: Key{Kind: Letter, Origin: letter}, Resolution: how}
}

// Reopen returns the entry that takes Resolve back.
func Reopen(letter event.Origin) Entry { return Resolve(letter, "") }

// Overrule returns the entry after which neither the consumer nor an audit counts an event.
func Overrule(origin event.Origin) Entry { return Entry{Key: Key{Kind: Overruled, Origin: origin}} }

// Reinstate returns the entry that takes Overrule back.
func Reinstate(origin event.Origin) Entry {
	return Entry{Key: Key{Kind: Overruled, Origin: origin}, Closed: true}
}

// SkipEvent returns the entry that has the consumer dead-letter an event.
func SkipEvent(origin event.Origin) Entry { return Entry{Key: Key{Kind: Skip, Origin: origin}} }

// CloseSkip returns the entry that says that a skip is used up.
func CloseSkip(origin event.Origin) Entry {
	return Entry{Key: Key{Kind: Skip, Origin: origin}, Closed: true}
}

// Correct returns the entry by which an audit tells a corrected row from one that is wrongly ahead.
func Correct(letter event.Origin, record [16]byte, version int64) Entry {
	return Entry{Key: Key{Kind: Correction, Origin: letter, Record: record, Version: version}}
}
