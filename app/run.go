package app

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/ports"
)

const (
	// restAfterRefusal is how many times longer Run rests than it took to find a refusal, which
	// may have meant reading the whole topic.
	restAfterRefusal = 10
)

// Run consumes until ctx ends, then stores what it holds, commits and leaves the group. It
// joins the group only once the store is ready, and never beside another program or another
// copy: see [Stream.Refusal]. It outlasts any outage, so its only error is an argument or a setting that cannot work.
func (s *Stream[R]) Run(ctx context.Context) error {
	if err := s.names.Check(); err != nil {
		return err
	}
	s.running.Store(true)
	defer s.running.Store(false)
	var wg sync.WaitGroup
	defer wg.Wait()
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	passed := make(chan struct{}, 1)
	wg.Go(func() { s.watchStore(ctx, passed, giveUp) })
	wg.Go(func() { s.watchOutbox(ctx) })
	wg.Go(func() { s.progress.WatchBroker(ctx, s.reporter, s.settings.CheckEvery) })
	wg.Go(func() { s.checkLetterTopic(ctx) })

	var failures task.FailureLog
	var refusedSince time.Time
	for {
		select {
		case <-passed:
		case <-ctx.Done():
			return task.Unusable(ctx)
		}
		began := time.Now()
		refusedSince = cmp.Or(refusedSince, began)
		owner, err := s.takeGroup(ctx, began.Sub(refusedSince))
		s.groupVerdict.Note(err)
		failures.Note(ctx, s.reporter.Log, err, "group", s.names.Group)
		if definition.IsRefusal(err) {
			task.Sleep(ctx, restAfterRefusal*time.Since(began))
			continue
		}
		refusedSince = time.Time{}
		if err == nil {
			s.consume(ctx, owner)
		}
	}
}

// consume runs the loop and the chores until ctx ends, or the group is no longer owner's.
func (s *Stream[R]) consume(ctx context.Context, owner definition.Owner) {
	var wg sync.WaitGroup
	defer wg.Wait()
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	wg.Go(func() { s.loop.Run(ctx, owner) })
	for _, work := range s.background {
		wg.Go(func() { work(ctx) })
	}
	for task.Sleep(ctx, s.settings.CheckEvery) {
		if !s.holdsGroup(ctx, owner) {
			return
		}
	}
}

// Refusal returns why Run leaves the copy alone until an operator acts, or nil: a
// *definition.Mismatch, a *definition.GroupRefusal or a *definition.UnfilledColumns. It asks no server.
func (s *Stream[R]) Refusal() error {
	return cmp.Or(s.storeVerdict.Refusal(), s.groupVerdict.Refusal())
}

// watchStore checks the store until ctx ends, and signals each check that it passes.
// It logs the store's warnings at the first, and after a failure.
func (s *Stream[R]) watchStore(ctx context.Context, passed chan<- struct{}, giveUp func(error)) {
	warned := false
	s.reporter.Watch(ctx, ports.DependencyStore, s.settings.CheckEvery, func(ctx context.Context) error {
		_, err := s.gate.Check(ctx)
		s.storeVerdict.Note(err)
		s.reporter.Observer.Refused(s.Name(), s.Refusal() != nil)
		if errors.Is(err, ports.ErrUnusable) {
			giveUp(err)
		}
		if err != nil {
			warned = false
			return err
		}
		select {
		case passed <- struct{}{}:
		default:
		}
		if warned {
			return nil
		}
		warnings, err := s.state.Store.Warnings(ctx)
		for _, warning := range warnings {
			s.reporter.Log.WarnContext(ctx, warning.Name, "warning", warning.Text)
		}
		warned = err == nil
		return err
	})
}
