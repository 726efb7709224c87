package ingest

import (
	"context"
	"errors"
	"slices"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// Write implements batch.Writer. Only a replay looks its entities up, since the table keeps the
// latest row whatever the order of inserts.
func (h *Handler[R]) Write(ctx context.Context, b batch.Batch[R]) (batch.Result[R], error) {
	w := write[R]{Handler: h, dryRun: b.DryRun}
	if err := h.postdate(ctx, b.Events); err != nil {
		return batch.Result[R]{}, err
	}
	// This is done once, or after a refusal the batch would take its own inserts for newer rows.
	if b.Purpose == batch.Replay {
		if err := w.lookUp(ctx, b.Events); err != nil {
			return batch.Result[R]{}, err
		}
	}
	return b.Settle(ctx, func(events []*source.Event[R]) (batch.Result[R], error) { return w.try(ctx, events) })
}

// postdate makes each row later than the one that it has to replace, so that it also survives a merge.
func (h *Handler[R]) postdate(ctx context.Context, events []*source.Event[R]) error {
	for _, e := range events {
		if e.After.IsZero() {
			continue
		}
		schema, err := h.Store.Schema(ctx)
		if err != nil {
			return err
		}
		h.Store.SetTime(&e.Row, schema.TimeAfter(e.After))
		if !e.Row.Stamp().UpsertedAt.After(e.After) {
			e.Defect = event.Defectf(event.CodeStoreRefused, "its Stamp's time is not the field that the table stores, so it cannot be made later")
		}
	}
	return nil
}

// write is one batch on its way into the table.
type write[R dimension.Row] struct {
	*Handler[R]
	dryRun bool
	// stored has the stamps that were looked up.
	stored dimension.Stamps
	// superseded are the events that lose to another stored row. An event whose own row is stored
	// is not among them: a materialized view that refused a row may have left it in the table,
	// and only another insert brings it to the view, or shows that it is still refused.
	superseded map[*source.Event[R]]bool
}

func (w *write[R]) lookUp(ctx context.Context, events []*source.Event[R]) error {
	events = slices.DeleteFunc(slices.Clone(events), func(e *source.Event[R]) bool { return !e.Storable() })
	keys := make([]dimension.Key, len(events))
	for i, e := range events {
		keys[i] = e.Row.Key()
	}
	rows, err := w.Store.Latest(ctx, keys...)
	if err != nil {
		return err
	}
	byKey := make(map[dimension.Key]*R, len(rows))
	for i, row := range rows {
		byKey[row.Key()] = &rows[i]
	}

	w.stored = dimension.StampsOf(rows)
	w.superseded = map[*source.Event[R]]bool{}
	for _, e := range events {
		if w.stored.Outcome(e.Row.Key(), e.Row.Stamp()) == event.Stale {
			offered := w.Fingerprint(&e.Row, 0)
			w.superseded[e] = w.Fingerprint(byKey[e.Row.Key()], offered.Omitted) != offered
		}
	}
	return nil
}

// try inserts each entity's latest row, or returns batch.Refusals.
func (w *write[R]) try(ctx context.Context, events []*source.Event[R]) (batch.Result[R], error) {
	rows := make([]R, len(events))
	for i, e := range events {
		rows[i] = e.Row
		e.Outcome = w.stored.Outcome(e.Row.Key(), e.Row.Stamp())
	}
	var result batch.Result[R]
	winners := dimension.Fold(rows)
	result.NoteAnomaly(event.AnomalyOutranked, events, dimension.Outranked(rows, winners))
	winners = slices.DeleteFunc(winners, func(i int) bool { return w.superseded[events[i]] })
	result.Rows = len(winners)
	if w.dryRun || len(winners) == 0 {
		return result, nil
	}

	ctx, end := w.Reporter.Span(ctx, "insert")
	err := w.Store.Insert(ctx, batch.Pick(rows, winners))
	if _, refused := errors.AsType[*event.Defect](err); refused {
		err = w.findRefused(ctx, events, rows)
	}
	end(err)
	return result, err
}

// findRefused returns the batch.Refusals behind a refused insert. It tries rows by inserting them,
// so if it finds none, the batch is stored.
func (w *write[R]) findRefused(ctx context.Context, events []*source.Event[R], rows []R) error {
	var candidates [][]int
	for _, snapshots := range dimension.Candidates(rows) {
		snapshots = slices.DeleteFunc(snapshots, func(i int) bool { return w.superseded[events[i]] })
		if len(snapshots) > 0 {
			candidates = append(candidates, snapshots)
		}
	}
	refused, err := event.Search{
		Candidates: candidates,
		Screen:     func() (map[int]*event.Defect, error) { return w.screen(ctx, rows), nil },
		Try: func(entities [][]int) error {
			best := make([]R, len(entities))
			for n, snapshots := range entities {
				best[n] = rows[snapshots[0]]
			}
			return w.Store.Insert(ctx, best)
		},
	}.Run()
	if len(refused) > 0 {
		return batch.Refusals(refused)
	}
	return err
}

// screen finds nothing if the store cannot tell. Inserts then find the rows, or meet the outage.
func (w *write[R]) screen(ctx context.Context, rows []R) map[int]*event.Defect {
	defects, err := w.Store.Screen(ctx, rows)
	if err != nil {
		w.Reporter.Log.WarnContext(ctx, "could not screen the rows, so finding the refused ones by smaller inserts", "error", err)
		return nil
	}
	return defects
}
