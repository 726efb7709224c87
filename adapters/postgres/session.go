package postgres

import (
	"context"
	"database/sql"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// querier is a pool or a transaction beneath bun, which would format arguments
// into the statement rather than bind them.
type querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// session runs statements in which {schema} stands for the configured schema. It
// gives each a deadline and classifies its error.
type session struct {
	cfg Config
	on  querier
	// watchdog, if there is one, ends a transaction that makes no progress.
	watchdog *time.Timer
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
	ctx, cancel := s.deadline(ctx)
	defer cancel()
	result, err := s.on.ExecContext(ctx, s.cfg.expand(statement), args...)
	if err != nil {
		return 0, classify(err)
	}
	affected, err := result.RowsAffected()
	return int(affected), err
}

// query returns every row, scanned into the targets that fields gives for it.
func query[T any](ctx context.Context, s session, fields func(*T) []any, statement string, args ...any) ([]T, error) {
	ctx, cancel := s.deadline(ctx)
	defer cancel()
	rows, err := s.on.QueryContext(ctx, s.cfg.expand(statement), args...)
	if err != nil {
		return nil, classify(err)
	}
	defer rows.Close()

	var (
		all       []T
		row, zero T
		targets   = fields(&row)
	)
	for rows.Next() {
		row = zero
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, classify(rows.Err())
}

// queryValue is query for one column of one row.
func queryValue[T any](ctx context.Context, s session, statement string, args ...any) (value T, err error) {
	values, err := query(ctx, s, func(v *T) []any { return []any{v} }, statement, args...)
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
