package replica

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// readInbox returns what the inbox has of the marks of the chosen events.
func readInbox(ctx context.Context, tx ports.Tx, events []handbook.Event, chosen func(index int) bool) (handbook.Inbox, error) {
	var (
		asked []handbook.Event
		marks []handbook.Mark
	)
	for i, e := range events {
		if e.Mark != (handbook.Mark{}) && chosen(i) {
			asked = append(asked, e)
			marks = append(marks, e.Mark)
		}
	}
	shared, err := tx.Marked(ctx, marks)
	if err != nil {
		return nil, err
	}
	own, err := tx.Marked(ctx, shared.OwnMarks(asked))
	if err != nil {
		return nil, err
	}
	inbox := make(handbook.Inbox, len(shared)+len(own))
	maps.Copy(inbox, shared)
	maps.Copy(inbox, own)
	return inbox, nil
}

// ExpireMarks empties the inbox of old marks until ctx ends, in steps so small that
// traffic does not notice.
func (h *Handler) ExpireMarks(ctx context.Context) {
	const (
		step  = 2000
		pause = 10 * time.Millisecond
	)
	for {
		wait := min(h.InboxTTL, time.Minute)
		deleted, err := h.Store.ExpireMarks(ctx, h.InboxTTL, step)
		if err != nil {
			h.Reporter.Retrying(ctx, fmt.Errorf("expire inbox marks: %w", err), wait)
		} else if deleted == step {
			wait = pause
		}
		if !task.Sleep(ctx, wait) {
			return
		}
	}
}
