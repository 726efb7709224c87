package app

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// errRollback ends a transaction that was only meant to look.
var errRollback = errors.New("rolled back on purpose")

// transact commits records, marks, projects, their events and the positions
// together, or nothing.
func (r *replica) transact(ctx context.Context, items []*handbookItem, how write) (done written, err error) {
	ctx, end := r.observer.Span(ctx, r.name, "apply", nil)
	defer func() { end(err) }()

	err = r.db.Atomically(ctx, func(ctx context.Context, tx ports.Tx) (err error) {
		if how.purpose == consuming {
			if err := r.advance(ctx, tx, how.spans); err != nil {
				return err
			}
		}
		if done, err = r.apply(ctx, tx, items, how); err == nil && how.purpose == rehearsing {
			return errRollback
		}
		return err
	})
	if errors.Is(err, errRollback) {
		err = nil
	}
	return done, err
}

// advance moves the stored positions over spans. Holding their locks also makes
// a partition's old and new owners take turns.
func (r *replica) advance(ctx context.Context, tx ports.Tx, spans []event.Span) error {
	partitions := make([]event.Partition, len(spans))
	for i, span := range spans {
		partitions[i] = span.Partition
	}
	stored, err := tx.LockPositions(ctx, r.group, partitions)
	if err != nil {
		return err
	}
	next, ok := stored.Advance(spans)
	if !ok {
		return errRewind
	}
	return tx.SetPositions(ctx, r.group, next)
}

// planBatch locks what the items name and lets the domain decide.
//
// Unless it is wary, it looks up only the marks of events that would be stale,
// since a redelivered event is one of those. Should a newer event reuse a marked
// MessageId, inserting its mark is a conflict, and the next plan is wary.
func planBatch(ctx context.Context, tx ports.Tx, items []*handbookItem, how write) (handbook.Plan, error) {
	guard := handbook.Newer
	if how.purpose == repairing {
		guard = handbook.NotOlder
	}
	events := make([]handbook.Event, len(items))
	keys := make([]handbook.Key, len(items))
	for i, it := range items {
		events[i].Record, keys[i] = &it.row, it.row.Key()
		if how.purpose != repairing {
			events[i].Mark = handbook.MarkOf(it.row.Kind, it.meta.MessageID)
		}
	}
	stored, err := tx.Lock(ctx, keys)
	if err != nil {
		return handbook.Plan{}, err
	}

	unmarked := handbook.PlanBatch(events, stored, nil, guard)
	var suspects []handbook.Mark
	for i, e := range events {
		if e.Mark != (handbook.Mark{}) && (how.wary || unmarked.Outcomes[i] == event.Stale) {
			suspects = append(suspects, e.Mark)
		}
	}
	marked, err := tx.Marked(ctx, suspects)
	if len(marked) == 0 {
		return unmarked, err
	}
	return handbook.PlanBatch(events, stored, marked, guard), err
}

// apply plans a batch and writes the plan.
func (r *replica) apply(ctx context.Context, tx ports.Tx, items []*handbookItem, how write) (written, error) {
	plan, err := planBatch(ctx, tx, items, how)
	if err != nil {
		return written{}, err
	}
	passes := immediatePasses
	for i, it := range items {
		it.outcome = plan.Outcomes[i]
		if it.conflicts > 0 {
			passes = 1
		}
	}

	// Marks go first, so that a duplicate is never offered to the store.
	if err := tx.Mark(ctx, plan.Marks); err != nil {
		return written{}, err
	}
	if err := tx.Insert(ctx, plan.Inserts); err != nil {
		return written{}, err
	}
	if err := tx.Update(ctx, plan.Updates); err != nil {
		return written{}, err
	}
	refresh, err := r.refresh(ctx, tx, plan.Renames, passes, func(cause int) event.Trace {
		return items[cause].meta.Trace.OrNew(uuid.New())
	})
	refresh.causes = items
	return written{rows: len(plan.Inserts) + len(plan.Updates), refresh: refresh}, err
}
