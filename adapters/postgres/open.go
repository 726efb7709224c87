package postgres

import (
	"context"
	"database/sql"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/connect"
)

// Open returns a pool for a libpq connection string, without connecting. Its
// errors never quote the string, which may hold a password.
//
// With several hosts the pool follows the primary, or whichever server the string's
// target_session_attrs asks for. One more connection then watches that server until
// the pool is closed.
func Open(dsn string) (*bun.DB, error) {
	pool, err := connect.Open(dsn)
	if err != nil {
		return nil, err
	}
	return FromSQL(pool), nil
}

// FromSQL returns a host's pool, whose driver must be pgx, as this package takes it.
// Closing either closes both.
func FromSQL(pool *sql.DB) *bun.DB { return bun.NewDB(pool, pgdialect.New()) }

// FromPool returns a host's pgx pool as this package takes it. The result keeps no
// connection of its own. Close it when done, which leaves pool open.
func FromPool(pool *pgxpool.Pool) *bun.DB { return FromSQL(stdlib.OpenDBFromPool(pool)) }

// CreateDatabase creates the database that dsn names, in UTF8, unless it exists.
func CreateDatabase(ctx context.Context, dsn string) error {
	ctx, cancel := context.WithTimeout(ctx, defaultTimeout)
	defer cancel()
	return connect.CreateDatabase(ctx, dsn)
}
