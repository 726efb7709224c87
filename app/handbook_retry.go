package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

const (
	// A name refresh that loses to edits is tried this often within its
	// transaction, and then once in each of so many later ones.
	immediatePasses = 3
	delayedPasses   = 5

	// immediateReplans is how many lost races pass before the loop's backoff takes over.
	immediateReplans = 5
)

// store is the conflict policy around a batch's transaction.
func (r *replica) store(ctx context.Context, items []*handbookItem, how write) (written, error) {
	for replans := 0; ; {
		done, err := r.transact(ctx, items, how)
		if refusal, ok := errors.AsType[*event.Defect](err); ok {
			err = r.setAsideRefused(ctx, items, how, refusal)
		}
		lost, isLost := errors.AsType[*lostRefresh](err)
		switch {
		case isLost:
			if err := r.awaitTurn(ctx, items, lost); err != nil {
				return written{}, err
			}
		case errors.Is(err, ports.ErrConflict) && replans < immediateReplans:
			replans++
			how.wary = true
		default:
			return done, err
		}
	}
}

// awaitTurn waits, outside any transaction, before a lost refresh is tried
// again. It sets aside the events that have used up their attempts.
func (r *replica) awaitTurn(ctx context.Context, items []*handbookItem, lost *lostRefresh) error {
	var most int
	for _, rename := range lost.renames {
		it := items[rename.Cause]
		it.conflicts++
		most = max(most, it.conflicts)
		if it.conflicts > delayedPasses {
			it.setAside(event.Defectf(event.CodeRefreshConflict,
				"the projects of %s were edited during each of %d attempts to refresh their Name",
				rename.Key, immediatePasses+delayedPasses))
		}
	}
	if most > delayedPasses {
		return errSetAside
	}
	wait := r.conflictWait.after(most - 1)
	r.retrying(ctx, lost, wait)
	if !sleep(ctx, wait) {
		return ctx.Err()
	}
	return nil
}

// setAsideRefused finds the snapshots that the store refuses, in a transaction
// that it rolls back. The events of one record stay together, so that a snapshot
// which the batch supersedes is never offered.
func (r *replica) setAsideRefused(ctx context.Context, items []*handbookItem, how write, refusal *event.Defect) error {
	var (
		keys    []handbook.Key
		records [][]*handbookItem
		index   = map[handbook.Key]int{}
	)
	for _, it := range items {
		key := it.row.Key()
		if _, seen := index[key]; !seen {
			index[key] = len(keys)
			keys, records = append(keys, key), append(records, nil)
		}
		records[index[key]] = append(records[index[key]], it)
	}

	var found bool
	blame := func(record []*handbookItem, defect *event.Defect) {
		for _, it := range slices.Backward(record) {
			if it.outcome == event.Applied {
				it.setAside(defect)
				found = true
				return
			}
		}
	}
	err := r.db.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error {
		if _, err := tx.Lock(ctx, keys); err != nil { // all at once, for the lock order
			return err
		}
		try := func(records [][]*handbookItem) error {
			err := tx.Attempt(ctx, func() error {
				_, err := r.apply(ctx, tx, slices.Concat(records...), how)
				return err
			})
			if _, lost := errors.AsType[*lostRefresh](err); lost {
				return nil // not a refusal, and the next real attempt will meet it
			}
			return err
		}
		if err := isolate(records, try, blame); err != nil {
			return err
		}
		return errRollback
	})
	switch {
	case found:
		return errSetAside
	case errors.Is(err, errRollback):
		return fmt.Errorf("the store refused a batch but none of its events: %s", refusal.Reason)
	}
	return err
}
