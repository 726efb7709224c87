package app

import (
	"context"
	"time"
)

// Backoff spaces out retries: the wait doubles from Min up to Max.
type Backoff struct {
	Min time.Duration // default 1 s
	Max time.Duration // default 60 s
}

// after returns the wait that follows the given number of earlier failures.
func (b Backoff) after(failures int) time.Duration {
	wait, limit := positiveOr(b.Min, time.Second), positiveOr(b.Max, time.Minute)
	for ; failures > 0 && wait < limit; failures-- {
		wait *= 2
	}
	return min(wait, limit)
}

func positiveOr[N int | time.Duration](n, fallback N) N {
	if n > 0 {
		return n
	}
	return fallback
}

// sleep reports false if ctx ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// shutdownGrace is how long work in hand may go on once a Run is told to stop.
const shutdownGrace = 5 * time.Second

// withGrace returns a context that ends shutdownGrace after ctx does.
func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	work, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		sleep(work, shutdownGrace)
		cancel()
	})
	return work, func() {
		stop()
		cancel()
	}
}
