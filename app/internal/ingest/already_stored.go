package ingest

import (
	"context"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

// alreadyStored returns the replayed events whose very row is the stored one. They are stale, yet
// are inserted: a materialized view that refused a row may have left it in the table, and
// only another insert brings it to the view, or shows that it is still refused.
func (h *Handler[R]) alreadyStored(ctx context.Context, events []*source.Event[R], stored dimension.Stamps) (map[*source.Event[R]]bool, error) {
	alreadyStored := map[*source.Event[R]]bool{}
	if len(stored) == 0 {
		return alreadyStored, nil
	}
	var keys []dimension.Key
	tied := map[dimension.Key][]*source.Event[R]{}
	for _, e := range events {
		if stamp, exists := stored[e.Row.Key()]; exists && stamp.Compare(e.Row.Stamp()) == 0 {
			keys, tied[e.Row.Key()] = append(keys, e.Row.Key()), append(tied[e.Row.Key()], e)
		}
	}
	if len(keys) == 0 {
		return alreadyStored, nil
	}
	rows, err := h.Store.Latest(ctx, keys...)
	for _, row := range rows {
		for _, e := range tied[row.Key()] {
			offered, held := h.Print(&e.Row), row
			if record, declared := any(&held).(*dimension.Record); declared {
				record.Defaulted = dimension.ColumnSet(offered.Omitted) // Whatever the server filled in will do.
			}
			h.Omit(&held, offered.Omitted)
			alreadyStored[e] = h.Print(&held) == offered
		}
	}
	return alreadyStored, err
}
