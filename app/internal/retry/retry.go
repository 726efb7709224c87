// Package retry holds the waits that the use cases share.
package retry

import (
	"context"
	"time"
)

// Backoff spaces out retries: the wait doubles from Min up to Max.
type Backoff struct{ Min, Max time.Duration }

// After returns the wait that follows the given number of earlier failures.
func (b Backoff) After(failures int) time.Duration {
	wait := b.Min
	for ; failures > 0 && wait < b.Max; failures-- {
		wait *= 2
	}
	return min(wait, b.Max)
}

// Sleep reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// ShutdownGrace is how long work in hand may go on once a Run is told to stop.
const ShutdownGrace = 5 * time.Second

// WithGrace returns a context that ends ShutdownGrace after ctx does.
func WithGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	work, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		Sleep(work, ShutdownGrace)
		cancel()
	})
	return work, func() {
		stop()
		cancel()
	}
}
