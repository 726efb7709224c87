package task

import (
	"context"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// ShutdownGrace is how long work in hand may go on once a Run is told to stop.
const ShutdownGrace = 5 * time.Second

// Sleep reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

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

// Retry calls try until it succeeds or ctx ends, and reports each failure.
func (r Reporter) Retry(ctx context.Context, backoff event.Backoff, try func() error) error {
	for failures := 0; ; failures++ {
		err := try()
		if err == nil {
			return nil
		}
		r.Retrying(ctx, err, backoff.After(failures))
		if !Sleep(ctx, backoff.After(failures)) {
			return ctx.Err()
		}
	}
}

// Watch checks a dependency until ctx ends. It logs a failure once a minute.
func (r Reporter) Watch(ctx context.Context, dependency string, every time.Duration, check func(context.Context) error) {
	var logged time.Time
	for {
		err := check(ctx)
		if ctx.Err() != nil {
			return
		}
		r.Observer.Reachable(r.Name, dependency, err == nil)
		switch {
		case err == nil && !logged.IsZero():
			logged = time.Time{}
			r.Log.InfoContext(ctx, "recovered", "dependency", dependency)
		case err != nil && time.Since(logged) >= time.Minute:
			logged = time.Now()
			r.Log.ErrorContext(ctx, "failed", "dependency", dependency, "error", err)
		}
		if !Sleep(ctx, every) {
			return
		}
	}
}
