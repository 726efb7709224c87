package memory

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

type inboxEntry struct {
	recordID int64
	markedAt time.Time
}

// Marked implements ports.Tx.
func (tx *Tx) Marked(ctx context.Context, marks []handbook.Mark) ([]handbook.Mark, error) {
	inbox, err := tx.MarkedFor(ctx, marks)
	return slices.SortedFunc(maps.Keys(inbox), func(a, b handbook.Mark) int { return slices.Compare(a[:], b[:]) }), err
}

// MarkedFor implements ports.RecordInbox.
func (tx *Tx) MarkedFor(ctx context.Context, marks []handbook.Mark) (handbook.Inbox, error) {
	inbox := handbook.Inbox{}
	for _, mark := range marks {
		if entry, ok := tx.marks.get(mark); ok {
			inbox[mark] = entry.recordID
		}
	}
	return inbox, ctx.Err()
}

// Mark implements ports.Tx.
func (tx *Tx) Mark(ctx context.Context, marks []handbook.Mark) error {
	return tx.MarkFor(ctx, marks, make([]int64, len(marks)))
}

// MarkFor implements ports.RecordInbox.
func (tx *Tx) MarkFor(ctx context.Context, marks []handbook.Mark, recordIDs []int64) error {
	if err := tx.checkWritable(ctx); err != nil {
		return err
	}
	if len(marks) != len(recordIDs) {
		return fmt.Errorf("%d marks came with %d record ids", len(marks), len(recordIDs))
	}
	now := time.Now()
	for i, mark := range marks {
		if _, exists := tx.marks.get(mark); exists {
			return fmt.Errorf("%w: mark %x is in the inbox", ports.ErrConflict, mark)
		}
		tx.marks.put(mark, inboxEntry{recordIDs[i], now})
	}
	return nil
}
