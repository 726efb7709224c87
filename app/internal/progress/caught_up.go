package progress

import (
	"context"
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/domain/event"
)

const caughtUpPoll = 100 * time.Millisecond

// WaitCaughtUp returns once the copy holds every event that its topics held at the call, or
// at the first failure.
func (t Tracker) WaitCaughtUp(ctx context.Context) error {
	ends, err := t.readableEnds(ctx)
	if err != nil {
		return err
	}
	var before event.Positions
	for began := time.Now(); ; {
		now, err := t.State.Positions(ctx)
		if err != nil {
			return err
		}
		if reached, err := t.reached(ctx, ends, before, now); reached || err != nil {
			return err
		}
		before = now
		// A long backlog is asked about less often, since each question slows it down.
		if !task.Sleep(ctx, min(caughtUpPoll+time.Since(began)/4, time.Second)) {
			return ctx.Err()
		}
	}
}

// readableEnds returns the topics' current bounds. It waits for open transactions to end, and
// includes the offsets that they hid.
func (t Tracker) readableEnds(ctx context.Context) ([]event.Span, error) {
	extent, err := t.Extent(ctx, t.Stream.TopicNames()...)
	if err != nil {
		return nil, err
	}
	for _, open := range extent.Open {
		if err := t.waitReadable(ctx, open.Hidden); err != nil {
			return nil, err
		}
		for i, bounds := range extent.Bounds {
			if bounds.Partition == open.Hidden.Partition {
				extent.Bounds[i].To = open.Hidden.To
			}
		}
	}
	return extent.Bounds, nil
}

func (t Tracker) waitReadable(ctx context.Context, hidden event.Span) error {
	endsShort := func(bounds event.Span) bool { return bounds.Partition == hidden.Partition && bounds.To < hidden.To }
	for {
		bounds, err := t.Stream.Log.Bounds(ctx, hidden.Partition.Topic)
		if err != nil || !slices.ContainsFunc(bounds, endsShort) {
			return err
		}
		if !task.Sleep(ctx, caughtUpPoll) {
			return ctx.Err()
		}
	}
}

// reached reports whether no message lies between the positions and the ends. It reads the
// log only where a position has stopped short of its end, since the offsets that are left
// may hold no message.
func (t Tracker) reached(ctx context.Context, ends []event.Span, before, now event.Positions) (bool, error) {
	var stopped []event.Span
	for _, span := range ends {
		at := now[span.Partition]
		span.From = max(span.From, at)
		if span.From >= span.To {
			continue
		}
		if at != before[span.Partition] {
			return false, nil
		}
		stopped = append(stopped, span)
	}
	for _, span := range stopped {
		if waiting, err := t.Stream.FirstMessage(ctx, span); waiting != nil || err != nil {
			return false, err
		}
	}
	return true, nil
}
