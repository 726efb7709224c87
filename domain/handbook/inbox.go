package handbook

import (
	"crypto/sha256"
	"encoding/binary"
)

// Mark is an event's key in the inbox. The zero Mark stands for none.
type Mark [16]byte

// MarkOf returns the first half of the SHA-256 of the idempotency key
// "chessboard-handbook-sync:{kind}:{MessageId}", which keeps the inbox's index a
// quarter of the size. An event without a MessageId has no mark.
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

// For returns the mark that an event leaves on record id when m counts for another.
func (m Mark) For(id int64) Mark {
	sum := sha256.Sum256(binary.BigEndian.AppendUint64(m[:], uint64(id)))
	return Mark(sum[:len(Mark{})])
}

// InboxEntry is a mark, with the id of the record that it counts for.
type InboxEntry struct {
	Mark     Mark
	RecordID int64
}

// Inbox holds marks, each with the id of the record that it counts for. The id is 0
// in a mark of format 1, which did not store it.
type Inbox map[Mark]int64

// OwnMarks returns the marks that events may have left because theirs was another record's.
// Look these up too before a Plan.
func (inbox Inbox) OwnMarks(events []Event) []Mark {
	var marks []Mark
	for _, e := range events {
		if owner, marked := inbox[e.Mark]; marked && owner != e.Record.ID {
			marks = append(marks, e.Mark.For(e.Record.ID))
		}
	}
	return marks
}

// find returns e's mark, and whether the inbox has it for e's record. A mark of
// unknown owner is taken for that of any stored record.
func (inbox Inbox) find(e Event, stored bool) (Mark, bool) {
	owner, marked := inbox[e.Mark]
	if !marked || owner == e.Record.ID || owner == 0 && stored {
		return e.Mark, marked
	}
	own := e.Mark.For(e.Record.ID)
	_, marked = inbox[own]
	return own, marked
}
