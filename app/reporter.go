package app

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

const defaultCheckEvery = 2 * time.Second

// reporter is where a stream or the relay says what happens to it.
type reporter struct {
	name     string
	log      *slog.Logger
	observer ports.Observer
}

func newReporter(name string, log *slog.Logger, observer ports.Observer) reporter {
	if observer == nil {
		observer = noObserver{}
	}
	return reporter{name: name, log: cmp.Or(log, slog.Default()).With("stream", name), observer: observer}
}

// retrying reports a failure, unless shutting down is what caused it.
func (r reporter) retrying(ctx context.Context, err error, wait time.Duration) {
	if ctx.Err() == nil {
		r.observer.Retrying(r.name)
		r.log.ErrorContext(ctx, "failed", "error", err, "retry_in", wait.Round(time.Millisecond).String())
	}
}

// persist calls try until it succeeds or ctx ends.
func (r reporter) persist(ctx context.Context, retry Backoff, try func() error) error {
	for failures := 0; ; failures++ {
		err := try()
		if err == nil {
			return nil
		}
		r.retrying(ctx, err, retry.after(failures))
		if !sleep(ctx, retry.after(failures)) {
			return ctx.Err()
		}
	}
}

// watch checks a dependency until ctx ends. It logs a failure once a minute.
func (r reporter) watch(ctx context.Context, dependency string, every time.Duration, check func(context.Context) error) {
	var logged time.Time
	for {
		err := check(ctx)
		if ctx.Err() != nil {
			return
		}
		r.observer.Reachable(r.name, dependency, err == nil)
		switch {
		case err == nil && !logged.IsZero():
			logged = time.Time{}
			r.log.InfoContext(ctx, "recovered", "dependency", dependency)
		case err != nil && time.Since(logged) >= time.Minute:
			logged = time.Now()
			r.log.ErrorContext(ctx, "failed", "dependency", dependency, "error", err)
		}
		if !sleep(ctx, every) {
			return
		}
	}
}

type noObserver struct{}

func (noObserver) Started(string, []string)       {}
func (noObserver) Stored(ports.BatchReport)       {}
func (noObserver) Retrying(string)                {}
func (noObserver) Lag(string, string, time.Time)  {}
func (noObserver) Reachable(string, string, bool) {}
func (noObserver) Relayed(int)                    {}
func (noObserver) Backlog(ports.Backlog)          {}

func (noObserver) Span(ctx context.Context, _, _ string, _ []event.Trace) (context.Context, func(error)) {
	return ctx, func(error) {}
}
