package replica

import (
	"context"
	"errors"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// errRollback ends a transaction that was only meant to look.
var errRollback = errors.New("rolled back on purpose")

// options say what one transaction does.
type options struct {
	guard handbook.Guard
	// inbox skips the events that are marked, and marks those that are applied.
	inbox bool
	// checkAllMarks looks up every event's mark before the plan is made.
	checkAllMarks bool
	// spans, if any, are what the stored positions move over.
	spans  []event.Span
	dryRun bool
	// refreshPasses is how often the name refresh may read the projects.
	refreshPasses int
	// lockWait is how long to wait for a lock.
	lockWait time.Duration
}

// transact commits records, marks, projects, their events and the positions
// together, or nothing.
func (h *Handler) transact(ctx context.Context, events []*Event, opts options) (result batch.Result, err error) {
	ctx, end := h.Reporter.Span(ctx, "apply")
	defer func() { end(err) }()

	err = h.atomically(ctx, opts.lockWait, func(ctx context.Context, tx ports.Tx) (err error) {
		if err := h.advance(ctx, tx, opts.spans); err != nil {
			return err
		}
		if result, err = h.apply(ctx, tx, events, opts); err == nil && opts.dryRun {
			return errRollback
		}
		return err
	})
	if errors.Is(err, errRollback) {
		err = nil
	}
	return result, err
}

// advance moves the stored positions over spans. Holding their locks also makes
// a partition's old and new owners take turns.
func (h *Handler) advance(ctx context.Context, tx ports.Tx, spans []event.Span) error {
	if len(spans) == 0 {
		return nil
	}
	partitions := make([]event.Partition, len(spans))
	for i, span := range spans {
		partitions[i] = span.Partition
	}
	stored, err := tx.LockPositions(ctx, h.Group, partitions)
	if err != nil {
		return err
	}
	next, ok := stored.Advance(spans)
	if !ok {
		return batch.ErrStoreBehind
	}
	return tx.SetPositions(ctx, h.Group, next)
}

// apply plans a batch and writes the plan. It returns the planned outcomes also when
// the store refuses them.
func (h *Handler) apply(ctx context.Context, tx ports.Tx, events []*Event, opts options) (batch.Result, error) {
	plan, _, err := planBatch(ctx, tx, events, opts)
	result := batch.Result{Outcomes: plan.Outcomes, Rows: len(plan.Inserts) + len(plan.Updates)}
	if err != nil {
		return result, err
	}
	result.NoteAnomaly(event.AnomalyReusedMessageID, plan.Reused)
	// Marks go first, so that a duplicate is never offered to the store.
	if err := mark(ctx, tx, plan); err != nil {
		return result, err
	}
	if err := tx.Insert(ctx, plan.Inserts); err != nil {
		return result, err
	}
	if err := update(ctx, tx, plan.Updates, opts.guard); err != nil {
		return result, err
	}
	done, err := h.refresh(ctx, tx, plan.Renames, opts.refreshPasses, func(cause int) event.Trace { return events[cause].Meta.Trace })
	result.Projects = done.projects
	for cause, projects := range done.byCause {
		result.Renames = append(result.Renames, batch.Rename{Cause: cause, Projects: projects})
	}
	return result, err
}

func update(ctx context.Context, tx ports.Tx, records []handbook.Record, guard handbook.Guard) error {
	if guard != handbook.Unguarded {
		return tx.Update(ctx, records)
	}
	if overwriter, ok := tx.(ports.Overwriter); ok {
		return overwriter.Overwrite(ctx, records)
	}
	return errors.New("this store cannot lower a version: its transaction is no ports.Overwriter")
}
