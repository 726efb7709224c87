package app

import (
	"context"
	"fmt"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/ports"
)

// overdueOutboxLogEvery is how often an outbox that stays overdue is logged.
const overdueOutboxLogEvery = time.Minute

// watchOutbox reports the outbox until ctx ends. A relay does so too, but may have been forgotten.
func (s *Stream[R]) watchOutbox(ctx context.Context) {
	if s.outbox == nil {
		return
	}
	var logged time.Time
	for wait := s.settings.CheckEvery; task.Sleep(ctx, wait); wait = checksPerChore * s.settings.CheckEvery {
		backlog, err := s.outbox.Backlog(ctx)
		if err != nil { // The store's watch reports an outage.
			continue
		}
		s.reporter.Observer.Backlog(backlog)
		if s.isOverdue(backlog) && time.Since(logged) >= overdueOutboxLogEvery {
			logged = time.Now()
			s.reporter.Log.WarnContext(ctx, "outbox-overdue", "warning", describeOverdue(backlog))
		}
	}
}

// verifyOutbox counts the oldest event of an overdue outbox, since the others' age is not known.
func (s *Stream[R]) verifyOutbox(ctx context.Context, report *Report) error {
	if s.outbox == nil {
		return nil
	}
	backlog, err := s.outbox.Backlog(ctx)
	if err == nil && s.isOverdue(backlog) {
		report.OutboxOverdue = true
		report.Note(audit.Overdue, func() string { return describeOverdue(backlog) })
	}
	return err
}

func (s *Stream[R]) isOverdue(backlog ports.Backlog) bool {
	return backlog.Events > 0 && time.Since(backlog.Oldest) > s.settings.freshness
}

func describeOverdue(backlog ports.Backlog) string {
	cause := "no relay runs, or it is behind"
	if backlog.Failing > 0 {
		cause = backlog.Reason
	}
	return fmt.Sprintf("the outbox's oldest event, of %d, has waited since %s: %s", backlog.Events, backlog.Oldest.UTC().Format(time.RFC3339), cause)
}
