package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/pin-chessboard/pinsync/app/internal/task"
)

// WaitCaughtUp returns once the copy holds every event that its topics held at
// the call, whichever instance stored them, and a new copy's projects are reconciled.
// It waits out outages; if ctx ends first, the error also says what was in the way.
func (s *Stream[R]) WaitCaughtUp(ctx context.Context) error {
	var obstacle error
	err := s.waitCaughtUp(ctx, func(why error) { obstacle = why })
	if err == nil || obstacle == nil {
		return err
	}
	return fmt.Errorf("%w; %s: %w", err, s.Name(), obstacle)
}

// waitCaughtUp tells waiting what is in the way, before each wait.
func (s *Stream[R]) waitCaughtUp(ctx context.Context, waiting func(why error)) error {
	if err := s.names.Check(); err != nil {
		return err
	}
	behind := func(why error) { waiting(s.withCause(why)) }
	for {
		_, err := s.gate.Recheck(ctx)
		if err == nil {
			err = s.progress.WaitCaughtUp(ctx, behind)
		}
		if err == nil {
			err = s.waitBootstrapped(ctx, behind)
		}
		if err == nil {
			return nil
		}
		if ctx.Err() == nil {
			waiting(err)
		}
		if !task.Sleep(ctx, s.settings.Retry.Min) {
			return ctx.Err()
		}
	}
}

// withCause adds what this instance knows of why the copy is behind.
func (s *Stream[R]) withCause(behind error) error {
	cause := s.started()
	if !s.running.Load() {
		cause = errors.New("this process does not call the stream's Run")
	} else if cause == nil {
		cause = s.loop.Failure()
	}
	if cause == nil {
		return behind
	}
	return fmt.Errorf("%w; %w", behind, cause)
}
