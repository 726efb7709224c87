package postgres

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"
)

// Open returns a pool for a libpq connection string, without connecting. Its
// errors never quote the string, which may hold a password.
func Open(dsn string) (*bun.DB, error) {
	cfg, err := parseDSN(dsn)
	if err != nil {
		return nil, err
	}
	const connections = 16
	pool := stdlib.OpenDB(*cfg, unpreparedBehindPooler()...)
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	// After a failover, an old connection may lead to a server that has become read-only.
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
	cfg, err := parseDSN(dsn)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, defaultTimeout)
	defer cancel()
	conn, err := pgx.ConnectConfig(ctx, cfg)
	if err == nil {
		return conn.Close(ctx)
	} else if sqlState(err) != noDatabase {
		return err
	}

	name := pgx.Identifier{cfg.Database}.Sanitize()
	cfg.Database = "postgres"
	if conn, err = pgx.ConnectConfig(ctx, cfg); err == nil {
		create := "CREATE DATABASE " + name + " ENCODING 'UTF8'"
		if _, err = conn.Exec(ctx, create); sqlState(err) == invalidParameter {
			// The server's default template or locale is of another encoding.
			_, err = conn.Exec(ctx, create+" TEMPLATE template0 LC_COLLATE 'C' LC_CTYPE 'C'")
		}
		err = errors.Join(err, conn.Close(ctx))
	}
	if state := sqlState(err); err != nil && state != duplicateDatabase && state != uniqueViolation {
		return fmt.Errorf("create database %s: %w", name, err)
	}
	return nil
}

func parseDSN(dsn string) (*pgx.ConnConfig, error) {
	cfg, err := pgx.ParseConfig(dsn)
	if file, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("the connection string names a file that cannot be read: %w", file)
	}
	// With an @ or a / left bare in the password, its tail would pass for the host
	// or the database, and be printed as that.
	if err != nil || strings.Contains(cfg.Host+cfg.Database, "@") {
		return nil, errors.New("not a valid connection string: write postgres://user:password@host:5432/database?sslmode=verify-full, with special characters percent-encoded")
	}
	if cfg.RuntimeParams["application_name"] == "" {
		cfg.RuntimeParams["application_name"] = "pinsync"
	}
	cfg.RuntimeParams["client_encoding"] = "UTF8"
	return cfg, nil
}
