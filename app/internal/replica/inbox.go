package replica

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/retry"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// markOf puts the record in the mark itself for an inbox that cannot keep it beside.
func markOf(tx ports.Tx, e *Event) handbook.Mark {
	mark := handbook.MarkOf(e.Row.Kind, e.Meta.MessageID)
	if _, keepsRecords := tx.(ports.RecordInbox); keepsRecords || mark == (handbook.Mark{}) {
		return mark
	}
	return mark.For(e.Row.ID)
}

// readInbox returns what the inbox has of the marks of events.
func readInbox(ctx context.Context, tx ports.Tx, events []handbook.Event) (handbook.Inbox, error) {
	marks := make([]handbook.Mark, len(events))
	for i, e := range events {
		marks[i] = e.Mark
	}
	inbox, err := marked(ctx, tx, marks)
	if err != nil {
		return nil, err
	}

	// Where a mark may be another record's, the event may have left one of its own.
	marks = marks[:0]
	for _, e := range events {
		if owner, ok := inbox[e.Mark]; ok && owner != e.Record.ID {
			marks = append(marks, e.Mark.For(e.Record.ID))
		}
	}
	own, err := marked(ctx, tx, marks)
	maps.Copy(inbox, own)
	return inbox, err
}

func marked(ctx context.Context, tx ports.Tx, marks []handbook.Mark) (handbook.Inbox, error) {
	inbox := handbook.Inbox{}
	if len(marks) == 0 {
		return inbox, nil
	}
	if records, ok := tx.(ports.RecordInbox); ok {
		return records.MarkedFor(ctx, marks)
	}
	found, err := tx.Marked(ctx, marks)
	for _, mark := range found {
		inbox[mark] = 0
	}
	return inbox, err
}

func mark(ctx context.Context, tx ports.Tx, plan handbook.InboxPlan) error {
	if records, ok := tx.(ports.RecordInbox); ok {
		return records.MarkFor(ctx, plan.Marks, plan.MarkedIDs)
	}
	return tx.Mark(ctx, plan.Marks)
}

// ExpireMarks empties the inbox of old marks until ctx ends, in steps so small that
// traffic does not notice.
func (h *Handler) ExpireMarks(ctx context.Context) {
	const step, pause = 2000, 10 * time.Millisecond
	for {
		wait := min(h.InboxTTL, time.Minute)
		deleted, err := h.Store.ExpireMarks(ctx, h.InboxTTL, step)
		if err != nil {
			h.Reporter.Retrying(ctx, fmt.Errorf("expire inbox marks: %w", err), wait)
		} else if deleted == step {
			wait = pause
		}
		if !retry.Sleep(ctx, wait) {
			return
		}
	}
}
