package app

import (
	"context"
	"sync"
)

// Run consumes until ctx ends, then stores what it holds, commits and leaves the
// group. It outlasts any outage, so its only error is a config that cannot work.
func (s *Stream[R]) Run(ctx context.Context) error {
	if err := s.source.Check(); err != nil {
		return err
	}
	var wg sync.WaitGroup
	defer wg.Wait()
	for _, work := range s.background {
		wg.Go(func() { work(ctx) })
	}
	s.loop.Run(ctx)
	return nil
}

// WaitCaughtUp returns once the copy holds every event that its topics held at
// the call, whichever instance stored them. It waits out outages; if ctx ends
// first, the error also says what was in the way.
func (s *Stream[R]) WaitCaughtUp(ctx context.Context) error {
	if err := s.source.Check(); err != nil {
		return err
	}
	return s.progress.WaitCaughtUp(ctx, s.loop.Retry.After(0))
}
