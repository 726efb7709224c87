package handbook

import (
	"crypto/sha256"
	"encoding/binary"
)

// Inbox holds marks, each with the id of the record that it counts for. The id is 0
// if the store did not keep it.
type Inbox map[Mark]int64

// For returns the mark that an event leaves on record id when m counts for another.
func (m Mark) For(id int64) Mark {
	sum := sha256.Sum256(binary.BigEndian.AppendUint64(m[:], uint64(id)))
	return Mark(sum[:len(Mark{})])
}

// sharedMark returns e's mark, and whether the inbox has it for any record.
func (inbox Inbox) sharedMark(e Event, _ bool) (Mark, bool) {
	_, marked := inbox[e.Mark]
	return e.Mark, marked
}

// ownMark returns e's mark, and whether the inbox has it for e's record. A mark of
// unknown owner is taken for that of any stored record.
func (inbox Inbox) ownMark(e Event, stored bool) (Mark, bool) {
	owner, marked := inbox[e.Mark]
	if !marked || owner == e.Record.ID || owner == 0 && stored {
		return e.Mark, marked
	}
	own := e.Mark.For(e.Record.ID)
	_, marked = inbox[own]
	return own, marked
}
