package ingest

import (
	"context"
	"errors"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// insert is a batch.Write. It leaves out the events that are stale beside stored. It returns all
// the refusals at once, since each return has the rest of the batch written again.
func (h *Handler[R]) insert(ctx context.Context, events []*source.Event[R], stored dimension.Stamps) (batch.Result, error) {
	alreadyStored, err := h.alreadyStored(ctx, events, stored)
	if err != nil {
		return batch.Result{}, err
	}
	in := &insertion[R]{handler: h, stored: stored, alreadyStored: alreadyStored}
	all, rest := batch.Refusals{}, events
	for {
		result, err := in.write(ctx, rest)
		refusals, refused := errors.AsType[batch.Refusals](err)
		switch {
		case !refused && len(all) == 0:
			return result, err
		case !refused:
			return batch.Result{}, all // An outage will meet the next write too.
		}
		if rest = setAside(events, all, refusals); len(in.screened) > 0 && len(in.inserted) == 0 {
			return batch.Result{}, all // The next write is the first to store a row.
		}
	}
}

// setAside adds to all some refusals whose indexes count only the events that it lacks, and
// returns the events that it still lacks.
func setAside[E any](events []E, all, refusals batch.Refusals) (rest []E) {
	offered := 0
	for i, e := range events {
		if all[i] != nil {
			continue
		}
		if defect := refusals[offered]; defect != nil {
			all[i] = defect
		} else {
			rest = append(rest, e)
		}
		offered++
	}
	return rest
}

func outcomes[R dimension.Row](events []*source.Event[R], stored dimension.Stamps) []event.Outcome {
	all := make([]event.Outcome, len(events))
	for i, e := range events {
		all[i] = stored.Outcome(e.Row.Key(), e.Row.Stamp())
	}
	return all
}
