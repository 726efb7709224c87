// Package observe sends what happens in a use case to the host's logger and observer.
package observe

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/retry"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// Reporter reports for one stream, or for the relay.
type Reporter struct {
	Name     string
	Log      *slog.Logger
	Observer ports.Observer
	Defects  *DefectLog
}

// New returns a Reporter. The logger and the observer may be nil.
func New(name string, log *slog.Logger, observer ports.Observer) Reporter {
	if observer == nil {
		observer = noObserver{}
	}
	return Reporter{Name: name, Log: cmp.Or(log, slog.Default()).With("stream", name), Observer: observer, Defects: new(DefectLog)}
}

// Span starts the span of a step. The caller ends it with the step's result.
func (r Reporter) Span(ctx context.Context, step string, links ...event.Trace) (context.Context, func(error)) {
	return r.Observer.Span(ctx, r.Name, step, links)
}

// Retrying reports a failure, unless shutting down is what caused it.
func (r Reporter) Retrying(ctx context.Context, err error, wait time.Duration, attrs ...any) {
	if ctx.Err() == nil {
		r.Observer.Retrying(r.Name)
		r.Log.ErrorContext(ctx, "failed", append([]any{"error", err, "retry_in", wait.Round(time.Millisecond).String()}, attrs...)...)
	}
}

// Retry calls try until it succeeds or ctx ends, and reports each failure.
func (r Reporter) Retry(ctx context.Context, backoff retry.Backoff, try func() error) error {
	for failures := 0; ; failures++ {
		err := try()
		if err == nil {
			return nil
		}
		r.Retrying(ctx, err, backoff.After(failures))
		if !retry.Sleep(ctx, backoff.After(failures)) {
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
		if !retry.Sleep(ctx, every) {
			return
		}
	}
}
