package replica

import (
	"context"
	"maps"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// planBatch locks the records that events may change and lets the domain decide. It also
// returns what is stored.
//
// At first it looks up only the marks of events that would be stale, since a
// redelivered event is one of those. If a newer event reuses a marked MessageId,
// inserting its mark is a conflict, and the next attempt checks all marks.
func planBatch(ctx context.Context, tx ports.Tx, events []*Event, opts options) (plan handbook.InboxPlan, stored []handbook.Head, err error) {
	offered := make([]handbook.Event, len(events))
	for i, e := range events {
		if offered[i].Record = &e.Row; opts.inbox {
			offered[i].Mark = markOf(tx, e)
		}
	}
	var known handbook.Inbox
	if opts.checkAllMarks {
		if known, err = readInbox(ctx, tx, withMarks(offered, func(int) bool { return true })); err != nil {
			return plan, nil, err
		}
	}
	if stored, err = lock(ctx, tx, offered, known, opts.guard); err != nil {
		return plan, nil, err
	}

	plan = handbook.Inbox{}.Plan(offered, stored, opts.guard)
	inbox, err := readInbox(ctx, tx, withMarks(offered, func(i int) bool { return plan.Outcomes[i] == event.Stale }))
	if err != nil {
		return plan, nil, err
	}
	if maps.Copy(inbox, known); len(inbox) > 0 {
		plan = inbox.Plan(offered, stored, opts.guard)
	}
	return plan, stored, nil
}

// withMarks returns the chosen events that have a mark.
func withMarks(events []handbook.Event, chosen func(i int) bool) (marked []handbook.Event) {
	for i, e := range events {
		if e.Mark != (handbook.Mark{}) && chosen(i) {
			marked = append(marked, e)
		}
	}
	return marked
}

// lock returns the records that events name. Where it can, it leaves those unlocked
// whose events are all stale, or duplicates that the inbox is known to have.
func lock(ctx context.Context, tx ports.Tx, events []handbook.Event, known handbook.Inbox, guard handbook.Guard) ([]handbook.Head, error) {
	locker, fair := tx.(ports.FairLocker)
	if !fair || guard == handbook.Unguarded {
		keys := make([]handbook.Key, len(events))
		for i, e := range events {
			keys[i] = e.Record.Key()
		}
		return tx.Lock(ctx, keys)
	}
	ceilings := make(map[handbook.Key]int64, len(events))
	for _, e := range events {
		key, ceiling := e.Record.Key(), e.Record.Version
		if known[e.Mark] == key.ID {
			ceiling = -1
		} else if guard == handbook.Newer {
			ceiling--
		}
		if highest, seen := ceilings[key]; !seen || ceiling > highest {
			ceilings[key] = ceiling
		}
	}
	return locker.LockUpTo(ctx, ceilings)
}
