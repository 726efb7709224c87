package app

import (
	"context"
	"fmt"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
)

const caughtUpPoll = 100 * time.Millisecond

// WaitCaughtUp returns once the copy holds every event that its topics held at
// the call, whichever instance stored them. It waits out outages; if ctx ends
// first, the error also says what was in the way.
func (s *Stream[R]) WaitCaughtUp(ctx context.Context) error {
	var obstacle error
	for {
		err := s.awaitEnds(ctx)
		switch {
		case err == nil:
			return nil
		case ctx.Err() == nil:
			obstacle = err
		}
		if sleep(ctx, s.retry.after(0)) {
			continue
		}
		if obstacle == nil {
			return ctx.Err()
		}
		return fmt.Errorf("%w; the last failure was: %w", ctx.Err(), obstacle)
	}
}

func (s *Stream[R]) awaitEnds(ctx context.Context) error {
	ends, err := s.bounds(ctx)
	if err != nil {
		return err
	}
	for before := (event.Positions{}); ; {
		now, err := s.stored(ctx)
		if err != nil {
			return err
		}
		if reached, err := s.reached(ctx, ends, before, now); reached || err != nil {
			return err
		}
		if before = now; !sleep(ctx, caughtUpPoll) {
			return ctx.Err()
		}
	}
}

// reached reports whether no message lies between the positions and the ends. It
// looks into the log only where a position has stopped short of its end.
func (s *Stream[R]) reached(ctx context.Context, ends []event.Span, before, now event.Positions) (bool, error) {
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
		if waiting, err := firstMessages(ctx, s.broker, span); len(waiting) > 0 || err != nil {
			return false, err
		}
	}
	return true, nil
}
