package projects

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/project"
)

// lockedRow is what a project's event holds besides its payload, for a save and a refresh alike.
type lockedRow struct {
	id        project.ID
	version   int64
	updatedAt sql.NullTime
	// readAt is the server's clock, after the version before this one was written.
	readAt time.Time
}

func (r *lockedRow) targets() []any { return []any{&r.id, &r.version, &r.updatedAt, &r.readAt} }

// upserted dates the event no earlier than readAt. So the time rises also where the table has
// no updated_at, or that is set to the start of the transaction.
func (r *lockedRow) upserted(payload []byte) event.Outgoing {
	at := r.readAt
	if r.updatedAt.Time.After(at) {
		at = r.updatedAt.Time
	}
	return project.Project{ID: r.id, Version: r.version, UpdatedAt: at.UTC()}.Upserted(payload)
}

// updatedAt is the expression for lockedRow.updatedAt.
func (c Columns) updatedAt() string {
	if c.UpdatedAt == "" {
		return "NULL::timestamptz"
	}
	return fmt.Sprintf("CASE WHEN isfinite(p.%s) THEN p.%[1]s END", quote(c.UpdatedAt))
}

// lock locks a project that is not deleted, which keeps its events in the order of its versions.
func (t projectTable) lock(ctx context.Context, on session.Session, id project.ID) (lockedRow, error) {
	live, err := t.liveCondition(ctx, on)
	if err != nil {
		return lockedRow{}, err
	}
	c := t.columns
	statement := fmt.Sprintf("SELECT p.%s, %s, %s, clock_timestamp() FROM %s WHERE p.%[1]s = $1::uuid AND %[5]s FOR NO KEY UPDATE",
		quote(c.ID), integerOf(c.Version), c.updatedAt(), t.from(t.name), unindexed(live))
	rows, err := session.Query(ctx, on, (*lockedRow).targets, statement, id)
	if err != nil {
		return lockedRow{}, err
	}
	if len(rows) == 0 {
		return lockedRow{}, fmt.Errorf("%w: %s", project.ErrNotFound, id)
	}
	return rows[0], nil
}
