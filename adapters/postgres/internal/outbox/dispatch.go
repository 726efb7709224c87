// Package outbox keeps outgoing events from the commit that makes them until the broker has them.
package outbox

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/schema"
	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/ports"
)

// Outbox is the relay's side of the table.
type Outbox struct {
	pool       session.Pool
	migrations schema.Migrations
	enqueued   chan struct{}
	// checked says that the table has passed its check.
	checked atomic.Bool
}

// New returns the outbox of a store that migrations make.
func New(pool session.Pool, migrations schema.Migrations) *Outbox {
	return &Outbox{pool: pool, migrations: migrations, enqueued: make(chan struct{}, 1)}
}

// Enqueued implements ports.Outbox.
func (o *Outbox) Enqueued() <-chan struct{} { return o.enqueued }

// Committed signals Enqueued if w has added events.
func (o *Outbox) Committed(w *Writer) {
	if !w.wrote {
		return
	}
	select {
	case o.enqueued <- struct{}{}:
	default:
	}
}

// Dispatch implements ports.Outbox.
func (o *Outbox) Dispatch(ctx context.Context, limit int, send func(context.Context, []ports.Waiting) ports.Dispatched) (int, error) {
	var (
		waiting   []ports.Waiting
		atBarrier bool // The watchdog's error does not say what it cut short.
	)
	err := o.pool.WithBarrier(ctx, func(ctx context.Context, on session.Session, barrier session.Barrier) (err error) {
		if err := o.check(ctx, on); err != nil {
			return err
		}
		waiting, err = takePage(ctx, on, limit, func(ctx context.Context) error {
			err := barrier(ctx)
			atBarrier = err != nil
			return err
		})
		if err != nil || len(waiting) == 0 {
			return err
		}
		// The server ends the transaction, and frees the lock, at half the timeout.
		sending, cancel := context.WithTimeout(ctx, on.Timeout/3)
		defer cancel()
		return record(ctx, on, send(sending, waiting))
	})
	if atBarrier {
		return 0, fmt.Errorf("wait until the events are on disk, and on any synchronous standby: %w", err)
	}
	if err != nil {
		return 0, err
	}
	return len(waiting), nil
}

// check fails before anything is sent, if the result could not be recorded.
func (o *Outbox) check(ctx context.Context, on session.Session) error {
	// What cannot be deleted would be sent again in every round. This fails on a
	// standby, on a read-only database and for a role without the right.
	if _, err := on.Exec(ctx, "DELETE FROM {schema}.pinsync_outbox WHERE false"); err != nil {
		return err
	}
	if o.checked.Load() {
		return nil
	}
	if err := o.migrations.CheckApplied(ctx, on); err != nil {
		return err
	}
	if err := o.migrations.Only("outbox_1").CheckColumns(ctx, on); err != nil {
		return err
	}
	o.checked.Store(true)
	return nil
}

func record(ctx context.Context, on session.Session, result ports.Dispatched) error {
	if _, err := on.Exec(ctx, "DELETE FROM {schema}.pinsync_outbox WHERE seq = ANY($1)", result.Sent); err != nil || len(result.Held) == 0 {
		return err
	}
	_, err := on.Exec(ctx, `
		UPDATE {schema}.pinsync_outbox AS o
		SET failures = failures + 1, held_until = clock_timestamp() + make_interval(secs => u.seconds), last_error = u.reason
		FROM unnest($1::bigint[], $2::float8[], $3::text[]) AS u(seq, seconds, reason)
		WHERE o.seq BETWEEN u.seq AND u.seq`,
		session.Column(result.Held, func(h *ports.Hold) int64 { return h.Seq }),
		session.Column(result.Held, func(h *ports.Hold) float64 { return h.For.Seconds() }),
		session.Column(result.Held, func(h *ports.Hold) string { return strings.ToValidUTF8(h.Reason, "?") }))
	return err
}

// Backlog implements ports.Outbox.
func (o *Outbox) Backlog(ctx context.Context) (ports.Backlog, error) {
	// This is called now and then, so it is also where Dispatch learns of a restored schema.
	if err := o.migrations.CheckApplied(ctx, o.pool.Session); err != nil {
		o.checked.Store(false)
		return ports.Backlog{}, err
	}
	const outbox = "{schema}.pinsync_outbox"
	// Adding 0 keeps the planner from walking the whole primary key.
	firstError := o.pool.DB.NewSelect().TableExpr(outbox).Column("last_error").Where("held_until IS NOT NULL").OrderExpr("seq + 0").Limit(1)
	var backlog ports.Backlog
	err := o.pool.Scan(ctx, o.pool.DB.NewSelect().Model(&backlog).ModelTableExpr(outbox).
		ColumnExpr("count(*) AS events, min(enqueued_at) AS oldest, count(held_until) AS failing, (?) AS reason", firstError))
	return backlog, err
}
