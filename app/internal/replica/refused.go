package replica

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// findRefused returns the batch.Refusals behind a refused transaction. It finds them
// in another, which it rolls back. The events of one record stay together, so that a
// snapshot which the batch supersedes is never offered.
func (h *Handler) findRefused(ctx context.Context, events []*Event, opts options, refusal *event.Defect) error {
	keys, records := groupByRecord(events)
	refusals := batch.Refusals{}
	err := h.Store.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error {
		if _, err := tx.Lock(ctx, keys); err != nil { // all at once, for the lock order
			return err
		}
		var last batch.Result
		try := func(records [][]int) error {
			var chosen []*Event
			for _, i := range slices.Concat(records...) {
				chosen = append(chosen, events[i])
			}
			err := tx.Attempt(ctx, func() (err error) {
				last, err = h.apply(ctx, tx, chosen, opts)
				return err
			})
			if _, lost := errors.AsType[*lostRefresh](err); lost {
				return nil // not a refusal, and the next real attempt will meet it
			}
			return err
		}
		blameWinner := func(record []int, defect *event.Defect) {
			for i, outcome := range slices.Backward(last.Outcomes) {
				if outcome == event.Applied {
					refusals[record[i]] = defect
					return
				}
			}
		}
		return cmp.Or(batch.Isolate(records, try, blameWinner), errRollback)
	})
	switch {
	case len(refusals) > 0:
		return refusals
	case errors.Is(err, errRollback):
		return fmt.Errorf("the store refused a batch but none of its events: %s", refusal.Reason)
	}
	return err
}

// groupByRecord returns the distinct keys of events, and the indexes of each key's events.
func groupByRecord(events []*Event) (keys []handbook.Key, records [][]int) {
	slots := map[handbook.Key]int{}
	for i, e := range events {
		key := e.Row.Key()
		if _, seen := slots[key]; !seen {
			slots[key] = len(keys)
			keys, records = append(keys, key), append(records, nil)
		}
		records[slots[key]] = append(records[slots[key]], i)
	}
	return keys, records
}
