package handbook

import (
	"crypto/sha256"
	"encoding/binary"
)

// Mark stands for an event's idempotency key. The zero Mark stands for none.
type Mark [16]byte

// MarkOf returns the first half of the SHA-256 of the idempotency key
// "chessboard-handbook-sync:{kind}:{MessageId}". An event without a MessageId has no mark.
func MarkOf(kind Kind, messageID string) Mark {
	if messageID == "" {
		return Mark{}
	}
	key := append(make([]byte, 0, 128), "chessboard-handbook-sync:"...)
	key = append(key, kind.String()...)
	key = append(key, ':')
	sum := sha256.Sum256(append(key, messageID...))
	return Mark(sum[:len(Mark{})])
}

// For returns what an applied event leaves in the inbox. It counts for record id alone, since a
// producer may reuse a MessageId.
func (m Mark) For(id int64) Mark {
	var key [len(m) + 8]byte
	binary.BigEndian.PutUint64(key[copy(key[:], m[:]):], uint64(id))
	sum := sha256.Sum256(key[:])
	return Mark(sum[:len(m)])
}

// Inbox holds stored marks. Formats 1 and 2 stored an event's Mark as it is, and the value is then
// the id of its record, or 0 if that is not known.
type Inbox map[Mark]int64

// AppendMarks adds the marks to look up, before a Plan can tell whether e is a duplicate.
func (e Event) AppendMarks(marks []Mark) []Mark {
	if e.Mark == (Mark{}) {
		return marks
	}
	return append(marks, e.Mark.For(e.Record.ID), e.Mark)
}

// find returns the mark that e leaves, and whether the inbox has e. A mark of an unknown
// record is taken for that of any stored one.
func (inbox Inbox) find(e Event, stored bool) (Mark, bool) {
	if e.Mark == (Mark{}) {
		return Mark{}, false
	}
	own := e.Mark.For(e.Record.ID)
	if _, marked := inbox[own]; marked {
		return own, true
	}
	owner, marked := inbox[e.Mark]
	return own, marked && (owner == e.Record.ID || owner == 0 && stored)
}
