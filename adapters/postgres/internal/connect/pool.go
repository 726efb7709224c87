// Package connect turns a libpq connection string into a pool. With several hosts, the
// pool follows the primary.
package connect

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/sqlstate"
)

// maxConnections bounds a pool.
const maxConnections = 16

// Open returns a pool for a libpq connection string, without connecting.
func Open(dsn string) (*sql.DB, error) {
	target, err := parseDSN(dsn)
	if err != nil {
		return nil, err
	}
	pool := sql.OpenDB(target.connector())
	pool.SetMaxOpenConns(maxConnections)
	pool.SetMaxIdleConns(maxConnections)
	// A name may have moved to another server.
	pool.SetConnMaxLifetime(time.Minute)
	return pool, nil
}

func (t target) connector() driver.Connector {
	options := append(unpreparedBehindPooler(), stdlib.OptionResetSession(dropIfReadOnly))
	if len(t.hosts) == 1 {
		return newServer(*t.hosts[0], options)
	}
	return newFailover(t, options)
}

// CreateDatabase creates the database that dsn names, in UTF8, unless it exists.
func CreateDatabase(ctx context.Context, dsn string) error {
	target, err := parseDSN(dsn)
	if err != nil {
		return err
	}
	pool := sql.OpenDB(target.connector())
	defer pool.Close()
	if err := pool.PingContext(ctx); sqlstate.Of(err) != sqlstate.NoDatabase {
		return err
	}

	name := pgx.Identifier{target.hosts[0].Database}.Sanitize()
	for _, host := range target.hosts {
		host.Database = "postgres"
	}
	admin := sql.OpenDB(target.connector())
	defer admin.Close()
	create := "CREATE DATABASE " + name + " ENCODING 'UTF8'"
	_, err = admin.ExecContext(ctx, create)
	if sqlstate.Of(err) == sqlstate.InvalidParameter {
		// The server's default template or locale is of another encoding.
		_, err = admin.ExecContext(ctx, create+" TEMPLATE template0 LC_COLLATE 'C' LC_CTYPE 'C'")
	}
	state := sqlstate.Of(err) // Another instance may have just made it.
	if err != nil && state != sqlstate.DuplicateDatabase && state != sqlstate.UniqueViolation {
		return fmt.Errorf("create database %s: %w", name, err)
	}
	return nil
}
