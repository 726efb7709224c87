package progress

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/retry"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
)

const caughtUpPoll = 100 * time.Millisecond

// WaitCaughtUp returns once the copy holds every event that its topics held at the
// call. After a failure it waits for retryAfter and starts again.
func (t Tracker) WaitCaughtUp(ctx context.Context, retryAfter time.Duration) error {
	var lastFailure error
	for {
		err := t.awaitEnds(ctx)
		switch {
		case err == nil:
			return nil
		case ctx.Err() == nil:
			lastFailure = err
		}
		if retry.Sleep(ctx, retryAfter) {
			continue
		}
		if lastFailure == nil {
			return ctx.Err()
		}
		return fmt.Errorf("%w; the last failure was: %w", ctx.Err(), lastFailure)
	}
}

func (t Tracker) awaitEnds(ctx context.Context) error {
	ends, err := t.readableEnds(ctx)
	if err != nil {
		return err
	}
	for before := (event.Positions{}); ; {
		now, err := t.Stored(ctx)
		if err != nil {
			return err
		}
		if reached, err := t.reached(ctx, ends, before, now); reached || err != nil {
			return err
		}
		if before = now; !retry.Sleep(ctx, caughtUpPoll) {
			return ctx.Err()
		}
	}
}

// readableEnds returns the topics' current bounds. It waits for open transactions to end, and
// includes the offsets that they hid.
func (t Tracker) readableEnds(ctx context.Context) ([]event.Span, error) {
	extent, err := t.Extent(ctx, t.TopicNames()...)
	for _, open := range extent.Open {
		for hidden := open.Hidden; err == nil; {
			var bounds []event.Span
			bounds, err = t.Log.Bounds(ctx, hidden.Partition.Topic)
			if !slices.ContainsFunc(bounds, func(b event.Span) bool { return b.Partition == hidden.Partition && b.To < hidden.To }) {
				break
			}
			if !retry.Sleep(ctx, caughtUpPoll) {
				err = ctx.Err()
			}
		}
		for i, bounds := range extent.Bounds {
			if bounds.Partition == open.Hidden.Partition {
				extent.Bounds[i].To = open.Hidden.To
			}
		}
	}
	return extent.Bounds, err
}

// reached reports whether no message lies between the positions and the ends. It reads the
// log only where a position has stopped short of its end, since the offsets that are left
// may hold no message.
func (t Tracker) reached(ctx context.Context, ends []event.Span, before, now event.Positions) (bool, error) {
	var stopped []event.Span
	for _, span := range ends {
		at := now[span.Partition]
		if span.From = max(span.From, at); span.From >= span.To {
			continue
		}
		if at != before[span.Partition] {
			return false, nil
		}
		stopped = append(stopped, span)
	}
	for _, span := range stopped {
		if waiting, err := source.FirstMessage(ctx, t.Log, span); waiting != nil || err != nil {
			return false, err
		}
	}
	return true, nil
}
