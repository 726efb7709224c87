package replica

import (
	"context"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// planBatch locks the records that events name and lets the domain decide.
//
// At first it looks up only the marks of events that would be stale, since a
// redelivered event is one of those. If a newer event reuses a marked MessageId,
// inserting its mark is a conflict, and the next attempt checks all marks.
func planBatch(ctx context.Context, tx ports.Tx, events []*Event, opts options) (handbook.InboxPlan, error) {
	offered := make([]handbook.Event, len(events))
	keys := make([]handbook.Key, len(events))
	for i, e := range events {
		offered[i].Record, keys[i] = &e.Row, e.Row.Key()
		if opts.inbox {
			offered[i].Mark = markOf(tx, e)
		}
	}
	stored, err := tx.Lock(ctx, keys)
	if err != nil {
		return handbook.InboxPlan{}, err
	}

	unmarked := handbook.Inbox{}.Plan(offered, stored, opts.guard)
	var suspects []handbook.Event
	for i, e := range offered {
		if e.Mark != (handbook.Mark{}) && (opts.checkAllMarks || unmarked.Outcomes[i] == event.Stale) {
			suspects = append(suspects, e)
		}
	}
	inbox, err := readInbox(ctx, tx, suspects)
	if len(inbox) == 0 {
		return unmarked, err
	}
	return inbox.Plan(offered, stored, opts.guard), err
}
