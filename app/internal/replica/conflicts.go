package replica

import (
	"context"
	"errors"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/retry"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

const (
	// A name refresh that loses to edits is tried immediatePasses times within its
	// transaction, and then once in each of delayedPasses later ones.
	immediatePasses = 3
	delayedPasses   = 5
	// immediateReplans is how many lost races pass before the caller's backoff takes over.
	immediateReplans = 5
)

// write is a batch.Write. It repeats the transaction while that loses races.
func (h *Handler) write(ctx context.Context, events []*Event, opts options) (batch.Result, error) {
	opts.refreshPasses = immediatePasses
	losses := map[int]int{} // of each event's name refresh
	for replans := 0; ; {
		result, err := h.transact(ctx, events, opts)
		if isRefusal(err) {
			err = h.findRefused(ctx, events, opts, err)
		}
		lost, isLost := errors.AsType[*lostRefresh](err)
		switch {
		case isLost:
			if err := h.waitForEdits(ctx, lost, losses); err != nil {
				return batch.Result{}, err
			}
			opts.refreshPasses = 1
		case errors.Is(err, ports.ErrConflict) && replans < immediateReplans:
			replans++
			opts.checkAllMarks = true
		default:
			return result, err
		}
	}
}

// waitForEdits waits, outside any transaction, before a lost refresh is tried
// again. It refuses the events that have used up their attempts.
func (h *Handler) waitForEdits(ctx context.Context, lost *lostRefresh, losses map[int]int) error {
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
	wait := h.ConflictWait.After(most - 1)
	h.Reporter.Retrying(ctx, lost, wait)
	if !retry.Sleep(ctx, wait) {
		return ctx.Err()
	}
	return nil
}
