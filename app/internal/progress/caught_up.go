package progress

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/domain/event"
)

const caughtUpPoll = 100 * time.Millisecond

// WaitCaughtUp returns once the copy holds every event that its topics held at the call, or
// at the first failure. Before each wait it tells waiting what is in the way.
func (t Tracker) WaitCaughtUp(ctx context.Context, waiting func(why error)) error {
	ends, err := t.readableEnds(ctx, waiting)
	if err != nil {
		return err
	}
	var before event.Positions
	began := time.Now()
	movedAt := began
	for round := ctx; ; {
		now, err := t.State.Positions(round)
		if err != nil {
			return err
		}
		left := beyond(ends, now)
		if slices.ContainsFunc(left, func(span event.Span) bool { return now[span.Partition] != before[span.Partition] }) {
			movedAt = time.Now()
			waiting(fmt.Errorf("catching up, with a backlog of %d", offsetsIn(left)))
		} else {
			// The offsets that are left may hold no message, so only the log can say.
			next, err := t.firstMessage(ctx, left)
			if next == nil || err != nil {
				return err
			}
			waiting(fmt.Errorf("catching up, with a backlog of %d that has not moved for %s: the next event is %s",
				offsetsIn(left), time.Since(movedAt).Round(time.Second), next.Origin()))
		}
		before = now
		// A long backlog is asked about less often, since each question slows it down.
		wait := min(caughtUpPoll+time.Since(began)/4, time.Second)
		if !task.AwaitRound(ctx, wait) {
			return ctx.Err()
		}
		round = task.InRound(ctx, wait)
	}
}

// readableEnds returns the topics' current bounds. It waits for open transactions to end, and
// includes the offsets that they hid.
func (t Tracker) readableEnds(ctx context.Context, waiting func(why error)) ([]event.Span, error) {
	extent, err := t.Extent(ctx, t.Stream.TopicNames()...)
	if err != nil {
		return nil, err
	}
	for _, open := range extent.Open {
		waiting(fmt.Errorf("a producer's open transaction holds up %s:%d", open.Hidden.Partition.Topic, open.Hidden.Partition.Index))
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

// beyond returns what is left of spans past the positions.
func beyond(spans []event.Span, positions event.Positions) []event.Span {
	var left []event.Span
	for _, span := range spans {
		span.From = max(span.From, positions[span.Partition])
		if span.From < span.To {
			left = append(left, span)
		}
	}
	return left
}

func offsetsIn(spans []event.Span) int64 {
	var offsets int64
	for _, span := range spans {
		offsets += span.To - span.From
	}
	return offsets
}

// firstMessage returns nil if spans hold none.
func (t Tracker) firstMessage(ctx context.Context, spans []event.Span) (first *event.Message, err error) {
	for _, span := range spans {
		first, err = t.Stream.FirstMessage(ctx, span)
		if first != nil || err != nil {
			break
		}
	}
	return first, err
}
