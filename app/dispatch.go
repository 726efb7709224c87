package app

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// defaultLanes keeps the store busy with one batch while we prepare another.
const defaultLanes = 2

// attempt is a batch that has been offered to the store.
type attempt[R any] struct {
	parts []*part[R]
	err   error
}

// dispatch forms batches and stores several at a time, each from other partitions,
// just as several instances would. When ctx ends it stores what it holds.
func (s *Stream[R]) dispatch(ctx context.Context, decoded <-chan []*part[R]) (outcome error) {
	work, stop := withGrace(ctx)
	defer stop()
	q, attempts := newQueue[R](&s.streamSettings), make(chan attempt[R])

	for running := 0; ; {
		stopping := ctx.Err() != nil
		for ; running < s.lanes && outcome == nil; running++ {
			parts := q.take(time.Now(), stopping)
			if len(parts) == 0 {
				break
			}
			go func() { attempts <- attempt[R]{parts, s.deliver(work, parts)} }()
		}

		intake, alarm, done := decoded, q.alarm(), ctx.Done()
		switch {
		case (stopping || outcome != nil) && running == 0:
			return outcome
		case stopping || outcome != nil:
			intake, alarm, done = nil, nil, nil
		case running == s.lanes:
			alarm = nil
		}
		if q.full() {
			intake = nil
		}
		select {
		case parts := <-intake:
			q.add(parts, time.Now())
		case a := <-attempts:
			running--
			switch {
			case a.err == nil:
				q.stored(a.parts)
			case errors.Is(a.err, errRewind):
				outcome = a.err
			default:
				s.retrying(work, a.err, q.failed(a.parts, a.concerned(), time.Now()))
			}
		case <-alarm:
		case <-done:
		}
	}
}

// concerned returns the parts that a failure holds up.
func (a attempt[R]) concerned() []*part[R] {
	if !errors.Is(a.err, errUnburied) {
		return a.parts
	}
	return slices.DeleteFunc(slices.Clone(a.parts), func(p *part[R]) bool { return len(unburied(p.items)) == 0 })
}

// deliver stores parts as one batch, and only then commits their offsets.
func (s *Stream[R]) deliver(ctx context.Context, parts []*part[R]) error {
	var items []*item[R]
	spans := make([]event.Span, len(parts))
	for i, p := range parts {
		items, spans[i] = append(items, p.items...), p.span
	}

	ctx, end := s.observer.Span(ctx, s.name, "consume", tracesOf(items))
	done, err := s.settle(ctx, items, write{purpose: consuming, spans: spans})
	end(err)
	if err != nil {
		return err
	}
	s.reportStored(ctx, items, spans, done)
	for _, p := range parts {
		p.claim.Commit(p.span.To)
	}
	return nil
}
