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

// isRefusal reports whether err may be about the data of some event.
func isRefusal(err error) bool {
	_, refused := errors.AsType[*event.Defect](err)
	_, objected := errors.AsType[*ports.Objection](err)
	return refused || objected
}

// findRefused returns the batch.Refusals behind a refused transaction. It finds them
// in others, which it rolls back.
func (h *Handler) findRefused(ctx context.Context, events []*Event, opts options, cause error) error {
	for _, search := range []func(context.Context, []*Event, options, batch.Refusals) error{h.searchInOnePass, h.searchByTrying} {
		refusals := batch.Refusals{}
		if err := search(ctx, events, opts, refusals); len(refusals) > 0 {
			return refusals
		} else if !errors.Is(err, errRollback) {
			return err
		}
	}
	if defect, ok := errors.AsType[*event.Defect](cause); ok {
		return fmt.Errorf("the store refused a batch but none of its events: %s", defect.Reason)
	}
	return cause
}

// searchByTrying works on any store, and for any of a batch's writes. The events of one
// record stay together, so that a snapshot which the batch supersedes is never offered.
func (h *Handler) searchByTrying(ctx context.Context, events []*Event, opts options, refusals batch.Refusals) error {
	records := groupByRecord(events)
	return h.atomically(ctx, opts.lockWait, func(ctx context.Context, tx ports.Tx) error {
		if _, _, err := planBatch(ctx, tx, events, opts); err != nil { // locks all at once, for the lock order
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
		return cmp.Or(event.Isolate(records, try, blameWinner), errRollback)
	})
}

// groupByRecord returns the indexes of each record's events.
func groupByRecord(events []*Event) (records [][]int) {
	slots := map[handbook.Key]int{}
	for i, e := range events {
		key := e.Row.Key()
		if _, seen := slots[key]; !seen {
			slots[key], records = len(records), append(records, nil)
		}
		records[slots[key]] = append(records[slots[key]], i)
	}
	return records
}
