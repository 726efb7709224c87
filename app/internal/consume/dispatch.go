package consume

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/retry"
)

// attempt is a batch that has been offered to the store.
type attempt[R any] struct {
	parts []*part[R]
	err   error
}

// dispatch forms batches and stores several at a time, each from other partitions,
// just as several instances would. When ctx ends it stores what it holds.
func (l *Loop[R]) dispatch(ctx context.Context, decoded <-chan []*part[R]) (outcome error) {
	work, stop := retry.WithGrace(ctx)
	defer stop()
	q, attempts := newQueue[R](l.Settings), make(chan attempt[R])
	for running := 0; ; {
		stopping := ctx.Err() != nil
		for ; running < l.Concurrency && outcome == nil; running++ {
			parts := q.take(time.Now(), stopping)
			if len(parts) == 0 {
				break
			}
			go func() { attempts <- attempt[R]{parts, l.store(work, parts)} }()
		}

		intake, alarm, done := decoded, q.alarm(), ctx.Done()
		switch {
		case (stopping || outcome != nil) && running == 0:
			return outcome
		case stopping || outcome != nil:
			intake, alarm, done = nil, nil, nil
		case running == l.Concurrency:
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
			case errors.Is(a.err, batch.ErrStoreBehind):
				outcome = a.err
			default:
				l.Reporter.Retrying(work, a.err, q.failed(a.parts, a.concerned(), time.Now()))
			}
		case <-alarm:
		case <-done:
		}
	}
}

// concerned returns the parts that a failure holds up.
func (a attempt[R]) concerned() []*part[R] {
	if !errors.Is(a.err, errDeadLetterWrite) {
		return a.parts
	}
	return slices.DeleteFunc(slices.Clone(a.parts), func(p *part[R]) bool { return len(p.needLetters()) == 0 })
}
