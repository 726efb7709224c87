package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
)

var (
	errUnchecked = errors.New("its first checks are not done")
	errStopped   = errors.New("stopped")
)

// NotReady has a reason for each stream or relay that is not ready, which begins with its name.
type NotReady []error

func (n NotReady) Error() string   { return errors.Join(n...).Error() }
func (n NotReady) Unwrap() []error { return n }

// Readiness is the half of a [Service] that says whether its parts are ready. Use it alone only
// for parts that something else runs. It is safe for concurrent use.
type Readiness struct {
	parts []Part
	log   *slog.Logger

	mu sync.Mutex
	// behind says why each part has not caught up, or is nil.
	behind  []error
	stopped bool
}

// NewReadiness returns the readiness of parts. The logger defaults to slog.Default().
func NewReadiness(log *slog.Logger, parts ...Part) *Readiness {
	r := &Readiness{parts: parts, log: cmp.Or(log, slog.Default()), behind: make([]error, len(parts))}
	for i, part := range parts {
		if _, isRelay := part.(*Relay); !isRelay {
			r.behind[i] = errors.New("catching up")
		}
	}
	return r
}

// Watch follows the streams as they catch up, until ctx ends.
func (r *Readiness) Watch(ctx context.Context) {
	r.setStopped(false)
	var wg sync.WaitGroup
	for i, part := range r.parts {
		wg.Go(func() { r.watch(ctx, i, part) })
	}
	<-ctx.Done()
	r.setStopped(true)
	wg.Wait()
}

func (r *Readiness) watch(ctx context.Context, i int, part Part) {
	stream, ok := part.(streamPart)
	if !ok {
		return
	}
	note := func(why error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.behind[i] = why
	}
	err := stream.waitCaughtUp(ctx, note)
	note(err)
	if err == nil {
		r.log.InfoContext(ctx, "caught-up", "stream", part.Name())
	}
}

func (r *Readiness) setStopped(stopped bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stopped = stopped
}

// Started is [Service.Started].
func (r *Readiness) Started() error { return r.check(false) }

// Ready is [Service.Ready].
func (r *Readiness) Ready() error { return r.check(true) }

func (r *Readiness) check(withBacklog bool) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	var reasons NotReady
	for i, part := range r.parts {
		why := part.started()
		if r.stopped {
			why = errStopped
		} else if why == nil && withBacklog {
			why = r.behind[i]
		}
		if why != nil {
			reasons = append(reasons, fmt.Errorf("%s: %w", part.Name(), why))
		}
	}
	if len(reasons) == 0 {
		return nil
	}
	return reasons
}

// started is nil once the stream has taken its group, which takes every check of the store and an answer of the broker.
func (s *Stream[R]) started() error {
	if s.groupVerdict.Passed() {
		return s.Refusal()
	}
	return cmp.Or(s.Refusal(), s.storeVerdict.Failure(), s.groupVerdict.Failure(), errUnchecked)
}

func (r *Relay) started() error {
	if r.relay.Verdict.Passed() {
		return r.Refusal()
	}
	return cmp.Or(r.Refusal(), r.relay.Verdict.Failure(), errUnchecked)
}
