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

// insertion is what the tries at one batch have learnt, so that none repeats another's work.
type insertion[R dimension.Row] struct {
	handler       *Handler[R]
	stored        dimension.Stamps
	alreadyStored map[*source.Event[R]]bool

	inserted map[*source.Event[R]]bool
	// screened has the store's verdicts, and is nil until it has been asked.
	screened map[*source.Event[R]]*event.Defect
}

// write is a batch.Write. After a refusal, a snapshot that the refused one had superseded gets its turn.
func (in *insertion[R]) write(ctx context.Context, events []*source.Event[R]) (result batch.Result, err error) {
	rows := make([]R, len(events))
	for i, e := range events {
		rows[i] = e.Row
	}
	if refusals := in.foreseen(events, rows); len(refusals) > 0 {
		return batch.Result{}, refusals
	}
	result.Outcomes = outcomes(events, in.stored)
	winners := dimension.Fold(rows)
	result.NoteAnomaly(event.AnomalyOutranked, dimension.Outranked(rows, winners))
	winners = slices.DeleteFunc(winners, func(i int) bool { return !in.wanted(events[i]) })
	result.Rows = len(winners)
	if winners = slices.DeleteFunc(winners, func(i int) bool { return in.inserted[events[i]] }); len(winners) == 0 {
		return result, nil
	}
	if err := in.store(ctx, events, rows, winners); err != nil {
		return batch.Result{}, err
	}
	return result, nil
}

func (in *insertion[R]) wanted(e *source.Event[R]) bool {
	return in.stored == nil || in.stored.Outcome(e.Row.Key(), e.Row.Stamp()) != event.Stale || in.alreadyStored[e]
}

// store inserts the winners, or returns batch.Refusals.
func (in *insertion[R]) store(ctx context.Context, events []*source.Event[R], rows []R, winners []int) error {
	ctx, end := in.handler.Reporter.Span(ctx, "insert")
	var taken [][]int
	try := func(winners []int) error {
		err := in.handler.Store.Insert(ctx, pick(rows, winners))
		if err == nil {
			taken = append(taken, winners)
		} else if _, refused := errors.AsType[*event.Defect](err); refused && in.screened == nil {
			in.screen(ctx, events, rows)
			if refusals := in.foreseen(events, rows); len(refusals) > 0 {
				return refusals
			}
		}
		return err
	}
	refusals := batch.Refusals{}
	err := event.Isolate(winners, try, func(winner int, defect *event.Defect) { refusals[winner] = defect })
	if len(refusals) > 0 {
		if err = refusals; in.inserted == nil {
			in.inserted = map[*source.Event[R]]bool{}
		}
		for _, i := range slices.Concat(taken...) {
			in.inserted[events[i]] = true
		}
	}
	end(err)
	return err
}

func pick[R any](rows []R, indexes []int) []R {
	picked := make([]R, len(indexes))
	for n, i := range indexes {
		picked[n] = rows[i]
	}
	return picked
}
