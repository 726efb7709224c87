package ingest

import (
	"context"
	"slices"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// insert is a batch.Write. It leaves out the events that are stale beside stored.
func (h *Handler[R]) insert(ctx context.Context, events []*source.Event[R], stored dimension.Stamps) (result batch.Result, err error) {
	result.Outcomes = outcomes(events, stored)
	rows := make([]R, len(events))
	for i, e := range events {
		rows[i] = e.Row
	}
	winners := dimension.Fold(rows)
	result.NoteAnomaly(event.AnomalyOutranked, dimension.Outranked(rows, winners))
	winners = slices.DeleteFunc(winners, func(i int) bool { return result.Outcomes[i] == event.Stale })
	if result.Rows = len(winners); result.Rows == 0 {
		return result, nil
	}

	ctx, end := h.Reporter.Span(ctx, "insert")
	defer func() { end(err) }()
	try := func(winners []int) error {
		block := make([]R, len(winners))
		for i, winner := range winners {
			block[i] = rows[winner]
		}
		return h.Store.Insert(ctx, block)
	}
	refusals := batch.Refusals{}
	err = batch.Isolate(winners, try, func(winner int, defect *event.Defect) { refusals[winner] = defect })
	if len(refusals) > 0 {
		// A snapshot that a refused one had superseded now gets its turn.
		return batch.Result{}, refusals
	}
	return result, err
}

func outcomes[R dimension.Row](events []*source.Event[R], stored dimension.Stamps) []event.Outcome {
	all := make([]event.Outcome, len(events))
	for i, e := range events {
		all[i] = stored.Outcome(e.Row.Key(), e.Row.Stamp())
	}
	return all
}
