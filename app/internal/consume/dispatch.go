package consume

import (
	"context"
	"errors"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
)

// attempt is a batch that has been offered to the store.
type attempt[R any] struct {
	parts []*part[R]
	err   error
}

// dispatch forms batches and stores several at a time, each from other partitions,
// just as several instances would. When ctx ends it stores what it holds, for as long
// as work lasts.
func (m *member[R]) dispatch(ctx, work context.Context, decoded <-chan []*part[R]) (outcome error) {
	q, attempts := newQueue[R](m.Settings), make(chan attempt[R])
	for running := 0; ; {
		stopping := ctx.Err() != nil
		for ; running < m.Concurrency && outcome == nil; running++ {
			parts := q.take(time.Now(), stopping)
			if len(parts) == 0 {
				break
			}
			go func() { attempts <- attempt[R]{parts, m.store(work, parts)} }()
		}

		intake, alarm, done := decoded, q.alarm(), ctx.Done()
		switch {
		case (stopping || outcome != nil) && running == 0:
			return outcome
		case stopping || outcome != nil:
			intake, alarm, done = nil, nil, nil
		case running == m.Concurrency:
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
				m.fail(work, q, a)
			}
		case <-m.skips.added:
			q.retryNow()
		case <-alarm:
		case <-done:
		}
	}
}
