package ingest

import (
	"context"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// screen asks the store about every snapshot, since any may get its turn. If it cannot
// tell, smaller inserts find the rows, or meet the outage.
func (in *insertion[R]) screen(ctx context.Context, events []*source.Event[R], rows []R) {
	in.screened = map[*source.Event[R]]*event.Defect{}
	screener, screens := in.handler.Store.(ports.Screener[R])
	if !screens || len(rows) == 1 {
		return
	}
	defects, err := screener.Screen(ctx, rows)
	if err != nil {
		in.handler.Reporter.Log.WarnContext(ctx, "could not screen the rows, so finding the refused ones by smaller inserts", "error", err)
		return
	}
	for i, e := range events {
		if defects[i] != nil && in.wanted(e) {
			in.screened[e] = defects[i]
		}
	}
}

// foreseen returns the refusals that inserting each entity's snapshots, latest first, would meet.
func (in *insertion[R]) foreseen(events []*source.Event[R], rows []R) batch.Refusals {
	if len(in.screened) == 0 {
		return nil
	}
	refusals := batch.Refusals{}
	for _, i := range dimension.Blocking(rows, func(i int) bool { return in.screened[events[i]] != nil }) {
		refusals[i] = in.screened[events[i]]
	}
	return refusals
}
