package task

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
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

// Unusable returns the ports.ErrUnusable for which ctx was cancelled, or nil.
func Unusable(ctx context.Context) error {
	if cause := context.Cause(ctx); errors.Is(cause, ports.ErrUnusable) {
		return cause
	}
	return nil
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

// Watch checks a dependency at once, and then in each round until ctx ends.
func (r Reporter) Watch(ctx context.Context, dependency string, every time.Duration, check func(context.Context) error) {
	var failures FailureLog
	for round := ctx; ; round = InRound(ctx, every) {
		err := check(round)
		if ctx.Err() != nil {
			return
		}
		r.Observer.Reachable(r.Name, dependency, err == nil)
		failures.Note(ctx, r.Log, err, "dependency", dependency)
		if !AwaitRound(ctx, every) {
			return
		}
	}
}

const (
	// sameFailureEvery is how often a failure that lasts is logged.
	sameFailureEvery = time.Minute
	// newFailureEvery is how soon one that reads otherwise is: an operator who has mended one
	// thing waits to hear of the next.
	newFailureEvery = 5 * time.Second
)

// FailureLog logs the failures of a check without flooding, and then their end. The zero value works.
type FailureLog struct {
	at   time.Time
	text string
}

// Note takes the result of a check.
func (f *FailureLog) Note(ctx context.Context, log *slog.Logger, err error, attrs ...any) {
	switch {
	case ctx.Err() != nil:
	case err == nil && !f.at.IsZero():
		*f = FailureLog{}
		log.InfoContext(ctx, "recovered", attrs...)
	case err != nil && f.isDue(err):
		*f = FailureLog{at: time.Now(), text: err.Error()}
		log.ErrorContext(ctx, "failed", append(attrs, "error", err)...)
	}
}

func (f *FailureLog) isDue(err error) bool {
	if err.Error() == f.text {
		return time.Since(f.at) >= sameFailureEvery
	}
	return time.Since(f.at) >= newFailureEvery
}
