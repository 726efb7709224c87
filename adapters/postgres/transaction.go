package postgres

import (
	"context"
	"fmt"
	"sync"

	"github.com/pin-chessboard/pinsync/ports"
)

// transaction implements ports.Tx.
type transaction struct {
	session
	tx       anyTx
	lendOnce sync.Once
	projects ports.ProjectStore
	enqueued bool
	store    *Store
	waits    *lockWaits // nil unless they are limited
}

var (
	_ ports.RecordInbox     = (*transaction)(nil)
	_ ports.ReferenceReader = (*transaction)(nil)
	_ ports.FairLocker      = (*transaction)(nil)
	_ ports.RecordTrier     = (*transaction)(nil)
	_ ports.Overwriter      = (*transaction)(nil)
)

func (t *transaction) Projects() ports.ProjectStore {
	t.lendOnce.Do(func() { t.projects = t.store.projects(t.tx, t.session) })
	return t.projects
}

// run takes a transaction of ours from its beginning to just before its commit.
func (t *transaction) run(ctx context.Context, fn func(context.Context, ports.Tx) error) error {
	// A host's factory is the host's code too, so it runs before our settings are made.
	t.Projects()
	if err := t.setUp(ctx); err != nil {
		return err
	}
	if err := fn(ctx, t); err != nil {
		return err
	}
	return t.planForDeferred(ctx)
}

func (t *transaction) Attempt(ctx context.Context, fn func() error) error {
	if err := t.planForDeferred(ctx); err != nil {
		return err
	}
	// A deferred constraint must speak now, while the attempt can still be told apart.
	if _, err := t.control(ctx, "SET CONSTRAINTS ALL IMMEDIATE; SAVEPOINT pinsync_attempt"); err != nil {
		return err
	}
	rolledBack := t.planner.savepoint()
	failure, finish := fn(), "RELEASE pinsync_attempt"
	if failure != nil {
		finish = "ROLLBACK TO pinsync_attempt; " + finish
		rolledBack()
	}
	if _, err := t.control(ctx, finish); err != nil {
		return fmt.Errorf("end an attempt: %w", err)
	}
	return classify(failure)
}
