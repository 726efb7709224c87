package stack

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// postgresAdmin names the superuser, its password and the first database.
const postgresAdmin = "postgres"

// Postgres is a PostgreSQL server.
type Postgres struct {
	lifecycle

	admin  url.URL
	prefix string
}

// StartPostgres starts the version that PINSYNC_STACK_POSTGRES_VERSION names, or
// else the PostgreSQL that is installed, or downloads one if there is none.
func StartPostgres(ctx context.Context, opts Options) (*Postgres, error) {
	external, err := urlFromEnv("PINSYNC_STACK_POSTGRES_DSN")
	if err != nil {
		return nil, err
	}
	if external.Host != "" {
		p := &Postgres{admin: external, prefix: installedPostgres()}
		if err := execSQL(ctx, external.String(), "SELECT 1"); err != nil {
			return nil, fmt.Errorf("reach PINSYNC_STACK_POSTGRES_DSN: %w", err)
		}
		return p, nil
	}

	server, err := newPostgresServer(ctx, opts)
	if err != nil {
		return nil, fmt.Errorf("start PostgreSQL: %w", err)
	}
	p := server.client()
	if err := p.open(ctx, "PostgreSQL", server.launch); err != nil {
		return nil, err
	}
	return p, nil
}

// DSN returns the URL of a database on the server.
func (p *Postgres) DSN(database string) string { return withDatabase(p.admin, database) }

// Addr returns the server's host:port.
func (p *Postgres) Addr() string { return hostPort(p.admin, "5432") }

// BinDir returns the directory of psql and pg_dump. It is empty only when the
// server is external and PostgreSQL is not installed here.
func (p *Postgres) BinDir() string {
	if p.prefix == "" {
		return ""
	}
	return filepath.Join(p.prefix, "bin")
}

// CreateDatabase creates an empty database.
func (p *Postgres) CreateDatabase(ctx context.Context, name string) error {
	return execSQL(ctx, p.admin.String(), "CREATE DATABASE "+pgx.Identifier{name}.Sanitize())
}

// DropDatabase drops a database if it exists, ending any session on it.
func (p *Postgres) DropDatabase(ctx context.Context, name string) error {
	// WITH (FORCE) came with PostgreSQL 13.
	const invalidCatalogName = "3D000"
	admin, database := p.admin.String(), pgx.Identifier{name}.Sanitize()
	err := execSQL(ctx, admin, "ALTER DATABASE "+database+" ALLOW_CONNECTIONS false")
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == invalidCatalogName {
		return nil
	} else if err != nil {
		return err
	}
	// A session that was let in just before is not listed yet, and takes a second try.
	for range 2 {
		err = errors.Join(
			execSQL(ctx, admin, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = "+singleQuoted(name)),
			execSQL(ctx, admin, "DROP DATABASE IF EXISTS "+database))
		if err == nil {
			break
		}
	}
	return err
}

// execSQL connects for each statement, so that no connection outlives a restart.
func execSQL(ctx context.Context, dsn, statement string) error {
	conn, err := pgx.Connect(ctx, dsn)
	if err != nil {
		return err
	}
	if _, err = conn.Exec(ctx, statement); err != nil {
		err = fmt.Errorf("%s: %w", statement, err)
	}
	return errors.Join(err, conn.Close(ctx))
}
