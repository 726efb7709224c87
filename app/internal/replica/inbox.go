package replica

import (
	"context"
	"fmt"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

const (
	// marksPerStep and stepPause keep the inbox's upkeep so small that traffic does not notice.
	marksPerStep = 2000
	stepPause    = 10 * time.Millisecond
	// indexPoll is how soon a look-up has the marks indexed.
	indexPoll = time.Second
)

// readInbox returns what the inbox has of the events that would be stale, since only those can be duplicates.
func (h *Handler) readInbox(ctx context.Context, tx ports.Tx, events []handbook.Event, outcomes []event.Outcome) (handbook.Inbox, error) {
	var marks []handbook.Mark
	for i, e := range events {
		if outcomes[i] == event.Stale {
			marks = e.AppendMarks(marks)
		}
	}
	if len(marks) > 0 {
		h.lookedUp.Store(true)
	}
	return tx.Marked(ctx, marks)
}

// IndexMarks makes later look-ups cheap once there has been one, until ctx ends. Marks that
// expire before any look-up never cost that work.
func (h *Handler) IndexMarks(ctx context.Context) {
	for task.Sleep(ctx, indexPoll) {
		for more := h.lookedUp.Swap(false); more && task.Sleep(ctx, stepPause); {
			var err error
			more, err = h.Store.IndexMarks(ctx)
			if err != nil {
				h.Reporter.Retrying(ctx, fmt.Errorf("index inbox marks: %w", err), indexPoll)
			}
		}
	}
}

// ExpireMarks empties the inbox of old marks until ctx ends.
func (h *Handler) ExpireMarks(ctx context.Context) {
	for {
		wait := min(h.InboxTTL, time.Minute)
		deleted, err := h.Store.ExpireMarks(ctx, h.InboxTTL, marksPerStep)
		if err != nil {
			h.Reporter.Retrying(ctx, fmt.Errorf("expire inbox marks: %w", err), wait)
		} else if deleted == marksPerStep {
			wait = stepPause
		}
		if !task.Sleep(ctx, wait) {
			return
		}
	}
}
