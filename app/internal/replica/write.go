package replica

import (
	"context"
	"errors"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

const (
	// lockTimeout is how long a batch holds up saves while it waits or searches. It is well
	// below PostgreSQL's deadlock_timeout, so that in a deadlock the batch gives way.
	lockTimeout = 400 * time.Millisecond
	// immediateReplans is how many lost races pass before the caller's backoff takes over.
	immediateReplans = 5
)

// errRollback ends a transaction that was only meant to look.
var errRollback = errors.New("rolled back on purpose")

var guards = map[batch.Purpose]handbook.Guard{
	batch.Consume: handbook.Newer, batch.Replay: handbook.Newer, batch.Repair: handbook.NotOlder, batch.Overwrite: handbook.Unguarded,
}

// Write implements batch.Writer.
func (h *Handler) Write(ctx context.Context, b batch.Batch[handbook.Record]) (batch.Result[handbook.Record], error) {
	return b.Settle(ctx, func(events []*decoded) (result, error) {
		w := write{
			Handler: h, events: events, guard: guards[b.Purpose], spans: b.Spans, dryRun: b.DryRun, lockWaits: b.LockWaits,
			refreshPasses: immediatePasses,
		}
		return w.run(ctx)
	})
}

// write is one batch on its way into the replica.
type write struct {
	*Handler
	events []*decoded
	guard  handbook.Guard
	// spans, if any, are what the stored positions move over.
	spans     []event.Span
	dryRun    bool
	lockWaits int
	// refreshPasses is how often the name refresh may read the projects.
	refreshPasses int
}

// run repeats the transaction while that loses races.
func (w *write) run(ctx context.Context) (result, error) {
	losses := map[int]int{} // of each event's name refresh
	for replans := 0; ; {
		written, err := w.transact(ctx)
		if batch.IsRefusal(err) {
			err = w.findRefused(ctx, err)
		}
		lost, isLost := errors.AsType[*lostRefresh](err)
		switch {
		case isLost:
			if err := w.waitForEdits(ctx, lost, losses); err != nil {
				return result{}, err
			}
			w.refreshPasses = 1
		case errors.Is(err, ports.ErrConflict) && replans < immediateReplans:
			replans++
		default:
			return written, err
		}
	}
}

// transact commits positions, marks, records, projects and their events together, or nothing.
func (w *write) transact(ctx context.Context) (written result, err error) {
	ctx, end := w.Reporter.Span(ctx, "apply")
	defer func() { end(err) }()

	var outcomes []event.Outcome
	err = w.atomically(ctx, w.lockWaits, func(ctx context.Context, tx ports.Tx) (err error) {
		if err := w.advance(ctx, tx); err != nil {
			return err
		}
		outcomes, written, err = w.apply(ctx, tx, w.events)
		if err == nil && w.dryRun {
			return errRollback
		}
		return err
	})
	if err != nil && !errors.Is(err, errRollback) {
		return result{}, err
	}
	for i, e := range w.events {
		e.Outcome = outcomes[i]
	}
	return written, nil
}

// atomically runs a transaction that gives up on a lock. Its timeout grows from the second wait
// that was given up, so that long transactions cannot starve a write.
func (h *Handler) atomically(ctx context.Context, lockWaits int, fn func(context.Context, ports.Tx) error) error {
	timeout := event.Backoff{Min: lockTimeout, Max: 16 * lockTimeout}.After(lockWaits - 1)
	return h.Store.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error {
		if err := tx.LimitLockWaits(ctx, timeout); err != nil {
			return err
		}
		return fn(ctx, tx)
	})
}

// advance moves the stored positions over the spans. Holding their locks also makes
// a partition's old and new owners take turns.
func (w *write) advance(ctx context.Context, tx ports.Tx) error {
	if len(w.spans) == 0 {
		return nil
	}
	partitions := make([]event.Partition, len(w.spans))
	for i, span := range w.spans {
		partitions[i] = span.Partition
	}
	stored, err := tx.LockPositions(ctx, w.Group, partitions)
	if err != nil {
		return err
	}
	next, ok := stored.Advance(w.spans)
	if !ok {
		return batch.ErrStoreBehind
	}
	return tx.SetPositions(ctx, w.Group, next)
}

// apply plans events and writes the plan.
func (w *write) apply(ctx context.Context, tx ports.Tx, events []*decoded) ([]event.Outcome, result, error) {
	plan, err := w.plan(ctx, tx, w.offer(events))
	if err != nil {
		return nil, result{}, err
	}
	if err := tx.Mark(ctx, plan.Marks); err != nil {
		return nil, result{}, err
	}
	if err := tx.Write(ctx, plan.Inserts, plan.Updates, w.guard); err != nil {
		return nil, result{}, err
	}
	traceOf := func(cause int) event.Trace { return events[cause].Meta.Trace }
	done, err := w.refresh(ctx, tx, w.dueRenames(plan.Renames, events), w.refreshPasses, traceOf)
	if err != nil {
		return nil, result{}, err
	}

	written := result{Rows: len(plan.Inserts) + len(plan.Updates), Projects: done.projects}
	for cause, projects := range done.byCause {
		written.Renames = append(written.Renames, batch.Rename[handbook.Record]{Cause: events[cause], Projects: projects})
	}
	return plan.Outcomes, written, nil
}

// offer returns events as the domain takes them. A repair has no marks, and so passes the inbox by.
func (w *write) offer(events []*decoded) []handbook.Event {
	offered := make([]handbook.Event, len(events))
	for i, e := range events {
		offered[i].Record = &e.Row
		if w.guard == handbook.Newer {
			offered[i].Mark = handbook.MarkOf(e.Row.Kind, e.Meta.MessageID)
		}
	}
	return offered
}

// plan locks the records that events may change, and lets the domain decide.
func (w *write) plan(ctx context.Context, tx ports.Tx, events []handbook.Event) (handbook.Plan, error) {
	stored, err := tx.Lock(ctx, handbook.CeilingsOf(events, w.guard))
	if err != nil {
		return handbook.Plan{}, err
	}
	plan := handbook.Inbox{}.Plan(events, stored, w.guard)

	inbox, err := w.readInbox(ctx, tx, events, plan.Outcomes)
	if err != nil {
		return handbook.Plan{}, err
	}
	if len(inbox) > 0 {
		plan = inbox.Plan(events, stored, w.guard)
	}
	return plan, nil
}

// waitForEdits waits, outside any transaction, before a lost refresh is tried
// again. It refuses the events that have used up their attempts.
func (w *write) waitForEdits(ctx context.Context, lost *lostRefresh, losses map[int]int) error {
	var most int
	exhausted := batch.Refusals{}
	for _, rename := range lost.renames {
		losses[rename.Cause]++
		most = max(most, losses[rename.Cause])
		if losses[rename.Cause] > delayedPasses {
			exhausted[rename.Cause] = event.Defectf(event.CodeRefreshConflict,
				"the projects of %s were edited during each of %d attempts to refresh their Name",
				rename.Key, immediatePasses+delayedPasses)
		}
	}
	if len(exhausted) > 0 {
		return exhausted
	}
	wait := w.ConflictWait.After(most - 1)
	w.Reporter.Retrying(ctx, lost, wait)
	if !task.Sleep(ctx, wait) {
		return ctx.Err()
	}
	return nil
}
