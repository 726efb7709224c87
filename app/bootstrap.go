package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// bootstrapPoll is how often WaitCaughtUp asks whether the projects are reconciled.
const bootstrapPoll = 100 * time.Millisecond

// catchingUp reports whether the copy has yet to store an event that its topics held when it began.
func (s *Stream[R]) catchingUp(ctx context.Context) (bool, error) {
	starts, err := s.state.Entries(ctx, ledger.Start)
	if err != nil {
		return false, err
	}
	return s.progress.CatchingUp(ctx, starts)
}

// finishBootstraps runs until ctx ends, since a partition that is added later has a first backlog too.
func (s *Stream[R]) finishBootstraps(ctx context.Context) {
	for {
		select {
		case <-time.After(task.UntilRound(s.settings.CheckEvery)):
		case <-s.awaited:
		case <-ctx.Done():
			return
		}
		_ = s.reporter.Retry(ctx, s.settings.Retry, func() error { return s.finishBootstrap(ctx) }) // It fails only when ctx ends.
	}
}

// finishBootstrap gives the projects the names that the first backlog held back, once all of it is
// stored. The ledger is written last, so that after a crash it is all done again.
func (s *Stream[R]) finishBootstrap(ctx context.Context) error {
	if !s.loop.Leads() || len(s.storedBacklogs(task.InRound(ctx, s.settings.CheckEvery))) == 0 {
		return nil
	}
	done := s.storedBacklogs(ctx)
	if len(done) == 0 {
		return nil
	}
	if err := s.recheck(ctx); err != nil {
		return err
	}
	var report audit.Report
	names, err := s.handler.AuditProjects(ctx, &report)
	if err == nil {
		err = s.handler.RefreshProjects(ctx, names, &report)
	}
	if err != nil {
		return fmt.Errorf("reconcile the projects: %w", err)
	}
	if report.Unrepaired.Count > 0 {
		s.reporter.Log.ErrorContext(ctx, "names refused", "places", report.Unrepaired.Count, "examples", report.Unrepaired.Examples)
	}
	if report.RefreshedProjects > 0 {
		s.reporter.Log.InfoContext(ctx, "reconciled", "projects", report.RefreshedProjects)
	}
	// A partition that is new to an old copy has not known the times of its entities' rows.
	if err := s.updateHistory(ctx, func(h *audit.History) { h.Asked++ }); err != nil {
		return err
	}
	for i := range done {
		done[i].Closed = true
	}
	return s.state.Record(ctx, done...)
}

// storedBacklogs returns the open starts, if all their events are stored. It
// ignores outages, which the watchers of the dependencies report.
func (s *Stream[R]) storedBacklogs(ctx context.Context) []ledger.Entry {
	starts, err := s.state.Entries(ctx, ledger.Start)
	if err != nil {
		return nil
	}
	if behind, err := s.progress.CatchingUp(ctx, starts); behind || err != nil {
		return nil
	}
	return ledger.OpenStarts(starts)
}

// waitBootstrapped returns once no start is open, or at the first failure.
func (s *Stream[R]) waitBootstrapped(ctx context.Context, waiting func(why error)) error {
	for {
		starts, err := s.state.Entries(ctx, ledger.Start)
		if err != nil || len(ledger.OpenStarts(starts)) == 0 {
			return err
		}
		waiting(errors.New("the first backlog is stored, and has yet to be reconciled with the projects"))
		select {
		case s.awaited <- struct{}{}:
		default:
		}
		if !task.Sleep(ctx, bootstrapPoll) {
			return ctx.Err()
		}
	}
}
