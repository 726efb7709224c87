// Package session runs statements and transactions on bun, database/sql and pgx alike. It
// bounds each step, and keeps our planner settings apart from the host's.
package session

import (
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/sqlstate"
	"github.com/pin-chessboard/pinsync/ports"
)

// Config is what every statement depends on.
type Config struct {
	// Schema takes the place of {schema} in a statement.
	Schema string
	// Timeout bounds each statement.
	Timeout time.Duration
	// Tracer may be nil.
	Tracer ports.SQLTracer
	// Unusable, unless it is nil, is the result of every statement and transaction.
	Unusable error
}

// run is the way of every statement to the server. It traces it, and classifies its error.
func (cfg Config) run(ctx context.Context, statement string, send func(context.Context) error) error {
	if cfg.Unusable != nil {
		return cfg.Unusable
	}
	ctx, end := cfg.trace(ctx, statement)
	err := sqlstate.Classify(send(ctx))
	end(err)
	return err
}

func (cfg Config) trace(ctx context.Context, statement string) (context.Context, func(error)) {
	if cfg.Tracer == nil {
		return ctx, func(error) {}
	}
	return cfg.Tracer.Statement(ctx, statement)
}

// Expand puts the schema into statement.
func (cfg Config) Expand(statement string) string {
	return strings.ReplaceAll(statement, "{schema}", pgx.Identifier{cfg.Schema}.Sanitize())
}

// Session runs statements on a pool or in a transaction. It expands each, gives it a
// deadline and classifies its error.
type Session struct {
	Config
	conn conn
	// watchdog ends a transaction of ours that makes no progress. Elsewhere it is nil.
	watchdog *time.Timer
	// planner is nil on the pool and in a host's transaction, whose settings we leave alone.
	planner *planner
	// author is whose planner settings the statements run under.
	author author
}

// Join returns a session in a host's transaction, whose settings it does not change.
func Join(tx Tx, cfg Config) Session { return Session{Config: cfg, conn: tx.conn()} }

func (s Session) resetWatchdog() {
	if s.watchdog != nil {
		s.watchdog.Reset(s.Timeout)
	}
}

func (s Session) withDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	s.resetWatchdog()
	return context.WithTimeout(ctx, s.Timeout)
}

// Exec returns the number of rows affected.
func (s Session) Exec(ctx context.Context, statement string, args ...any) (int, error) {
	if err := s.planFor(ctx, s.author); err != nil {
		return 0, err
	}
	ctx, cancel := s.withDeadline(ctx)
	defer cancel()
	return s.exec(ctx, s.Expand(statement), args)
}

func (s Session) exec(ctx context.Context, expanded string, args []any) (int, error) {
	var affected int64
	err := s.run(ctx, expanded, func(ctx context.Context) (err error) {
		affected, err = s.conn.exec(ctx, expanded, args)
		return err
	})
	return int(affected), err
}

// ExecLong is Exec for a statement that takes as long as the data is large. It has no deadline.
// It is only for a transaction of ours.
func (s Session) ExecLong(ctx context.Context, statement string, args ...any) error {
	s.watchdog.Stop()
	defer s.resetWatchdog()
	_, err := s.exec(ctx, s.Expand(statement), args)
	return err
}

// control runs a statement that needs no plan, and so leaves the planner's settings alone.
func (s Session) control(ctx context.Context, statement string) error {
	ctx, cancel := s.withDeadline(ctx)
	defer cancel()
	_, err := s.exec(ctx, statement, nil)
	return err
}

// EachRow runs a statement that is already expanded. It scans each row into targets, and
// then calls scanned.
func (s Session) EachRow(ctx context.Context, expanded string, args, targets []any, scanned func()) error {
	if err := s.planFor(ctx, s.author); err != nil {
		return err
	}
	ctx, cancel := s.withDeadline(ctx)
	defer cancel()
	return s.run(ctx, expanded, func(ctx context.Context) error { return s.conn.query(ctx, expanded, args, targets, scanned) })
}

// Query returns every row, scanned into the targets that fields gives for it.
func Query[T any](ctx context.Context, s Session, fields func(*T) []any, statement string, args ...any) ([]T, error) {
	var (
		all       []T
		row, zero T
	)
	err := s.EachRow(ctx, s.Expand(statement), args, fields(&row), func() {
		all = append(all, row)
		row = zero
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

// QueryValues is Query for one column.
func QueryValues[T any](ctx context.Context, s Session, statement string, args ...any) ([]T, error) {
	return Query(ctx, s, func(v *T) []any { return []any{v} }, statement, args...)
}

// QueryValue is Query for one column of one row. With no row it returns the zero value.
func QueryValue[T any](ctx context.Context, s Session, statement string, args ...any) (value T, err error) {
	values, err := QueryValues[T](ctx, s, statement, args...)
	if len(values) > 0 {
		value = values[0]
	}
	return value, err
}

// Column returns one field of each row, as an array that pgx binds without reflection.
func Column[R, V any](rows []R, field func(*R) V) pgtype.FlatArray[V] {
	values := make([]V, len(rows))
	for i := range rows {
		values[i] = field(&rows[i])
	}
	return values
}

// UUIDColumn is Column for a uuid[], which it binds in binary rather than as text.
func UUIDColumn[R any, U ~[16]byte](rows []R, field func(*R) U) pgtype.FlatArray[pgtype.UUID] {
	return Column(rows, func(row *R) pgtype.UUID { return pgtype.UUID{Bytes: field(row), Valid: true} })
}

// UUIDs binds ids as a uuid[].
func UUIDs[U ~[16]byte](ids []U) pgtype.FlatArray[pgtype.UUID] {
	return UUIDColumn(ids, func(id *U) U { return *id })
}
