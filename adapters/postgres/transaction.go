package postgres

import (
	"context"
	"fmt"

	"github.com/pin-chessboard/pinsync/ports"
)

// transaction implements ports.Tx.
type transaction struct {
	session
	projects ports.ProjectStore
	enqueued bool
}

func (t *transaction) Projects() ports.ProjectStore { return t.projects }

func (t *transaction) Attempt(ctx context.Context, fn func() error) error {
	// A deferred constraint must speak now, while the attempt can still be told apart.
	if _, err := t.exec(ctx, "SET CONSTRAINTS ALL IMMEDIATE; SAVEPOINT pinsync_attempt"); err != nil {
		return err
	}
	failure, finish := fn(), "RELEASE pinsync_attempt"
	if failure != nil {
		finish = "ROLLBACK TO pinsync_attempt; " + finish
	}
	if _, err := t.exec(ctx, finish); err != nil {
		return fmt.Errorf("end an attempt: %w", err)
	}
	return classify(failure)
}
