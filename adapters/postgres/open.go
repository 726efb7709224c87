package postgres

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"
)

// Open returns a pool for a libpq connection string, without connecting. Its
// errors never quote the string, which may hold a password.
//
// With several hosts the pool follows the primary, or whichever server the string's
// target_session_attrs asks for. One more connection then watches that server until
// the pool is closed.
func Open(dsn string) (*bun.DB, error) {
	target, err := parseDSN(dsn)
	if err != nil {
		return nil, err
	}
	const connections = 16
	pool := sql.OpenDB(target.connector())
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	// A name may have moved to another server.
	pool.SetConnMaxLifetime(time.Minute)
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
	target, err := parseDSN(dsn)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, defaultTimeout)
	defer cancel()
	pool := sql.OpenDB(target.connector())
	defer pool.Close()
	if err := pool.PingContext(ctx); sqlState(err) != noDatabase {
		return err
	}

	name := pgx.Identifier{target.hosts[0].Database}.Sanitize()
	for _, host := range target.hosts {
		host.Database = "postgres"
	}
	admin := sql.OpenDB(target.connector())
	defer admin.Close()
	create := "CREATE DATABASE " + name + " ENCODING 'UTF8'"
	if _, err = admin.ExecContext(ctx, create); sqlState(err) == invalidParameter {
		// The server's default template or locale is of another encoding.
		_, err = admin.ExecContext(ctx, create+" TEMPLATE template0 LC_COLLATE 'C' LC_CTYPE 'C'")
	}
	if state := sqlState(err); err != nil && state != duplicateDatabase && state != uniqueViolation {
		return fmt.Errorf("create database %s: %w", name, err)
	}
	return nil
}
