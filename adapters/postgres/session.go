package postgres

import (
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// session runs statements in which {schema} stands for the configured schema. It
// gives each a deadline and classifies its error.
type session struct {
	cfg Config
	on  conn
	// watchdog, if there is one, ends a transaction that makes no progress.
	watchdog *time.Timer
	// planner is nil on the pool and in a host's transaction, whose settings we leave alone.
	planner *planner
	// author is whose planner settings the statements run under.
	author author
}

func (cfg Config) expand(statement string) string {
	return strings.ReplaceAll(statement, "{schema}", pgx.Identifier{cfg.Schema}.Sanitize())
}

func (s session) progressed() {
	if s.watchdog != nil {
		s.watchdog.Reset(s.cfg.Timeout)
	}
}

func (s session) deadline(ctx context.Context) (context.Context, context.CancelFunc) {
	s.progressed()
	return context.WithTimeout(ctx, s.cfg.Timeout)
}

// exec returns the number of rows affected.
func (s session) exec(ctx context.Context, statement string, args ...any) (int, error) {
	if err := s.planFor(ctx, s.author); err != nil {
		return 0, err
	}
	return s.control(ctx, statement, args...)
}

// control is exec for a statement that needs no plan, and so leaves the planner's settings alone.
func (s session) control(ctx context.Context, statement string, args ...any) (int, error) {
	ctx, cancel := s.deadline(ctx)
	defer cancel()
	affected, err := s.on.exec(ctx, s.cfg.expand(statement), args)
	return int(affected), classify(err)
}

// query returns every row, scanned into the targets that fields gives for it.
func query[T any](ctx context.Context, s session, fields func(*T) []any, statement string, args ...any) ([]T, error) {
	var (
		all       []T
		row, zero T
	)
	if err := s.eachRow(ctx, s.cfg.expand(statement), args, fields(&row), func() { all, row = append(all, row), zero }); err != nil {
		return nil, err
	}
	return all, nil
}

// eachRow is conn.query for a statement that is already expanded.
func (s session) eachRow(ctx context.Context, expanded string, args, targets []any, scanned func()) error {
	if err := s.planFor(ctx, s.author); err != nil {
		return err
	}
	ctx, cancel := s.deadline(ctx)
	defer cancel()
	return classify(s.on.query(ctx, expanded, args, targets, scanned))
}

// queryValues is query for one column.
func queryValues[T any](ctx context.Context, s session, statement string, args ...any) ([]T, error) {
	return query(ctx, s, func(v *T) []any { return []any{v} }, statement, args...)
}

// queryValue is query for one column of one row.
func queryValue[T any](ctx context.Context, s session, statement string, args ...any) (value T, err error) {
	values, err := queryValues[T](ctx, s, statement, args...)
	if len(values) > 0 {
		value = values[0]
	}
	return value, err
}

// column returns one field of each row, as an array that pgx binds without reflection.
func column[R, V any](rows []R, field func(*R) V) pgtype.FlatArray[V] {
	values := make([]V, len(rows))
	for i := range rows {
		values[i] = field(&rows[i])
	}
	return values
}

// uuids is column for a uuid[], which it binds in binary rather than as text.
func uuids[R any, U ~[16]byte](rows []R, field func(*R) U) pgtype.FlatArray[pgtype.UUID] {
	return column(rows, func(row *R) pgtype.UUID { return pgtype.UUID{Bytes: field(row), Valid: true} })
}

func itself[T any](v *T) T { return *v }
