// Package schema applies migrations, and checks that the tables are still as they made them.
package schema

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
)

// Migration is one step, named for its series and its number, as in replica_2.
// Once released it is never edited: add another after it.
type Migration struct{ Name, SQL string }

// Migrations are the steps that make some tables, in order.
type Migrations []Migration

// The history is our own table, because bun's belongs to the host.
const (
	createSchema  = "CREATE SCHEMA IF NOT EXISTS {schema};\n"
	createHistory = `CREATE TABLE IF NOT EXISTS {schema}.pinsync_migrations (
    name       text PRIMARY KEY,
    applied_at timestamptz NOT NULL DEFAULT now()
);
`
)

func (m Migration) script() string {
	return m.SQL + "INSERT INTO {schema}.pinsync_migrations (name) VALUES ('" + m.Name + "');\n"
}

// Script returns what Apply runs on an empty database.
func (steps Migrations) Script(cfg session.Config) string {
	parts := []string{"BEGIN;\n" + createSchema + createHistory}
	for _, step := range steps {
		parts = append(parts, step.script())
	}
	return cfg.Expand(strings.Join(parts, "\n") + "COMMIT;\n")
}

// Only returns the steps that names lists.
func (steps Migrations) Only(names ...string) Migrations {
	return slices.DeleteFunc(slices.Clone(steps), func(m Migration) bool { return !slices.Contains(names, m.Name) })
}

// Apply runs the steps that the schema lacks, in one transaction.
func (steps Migrations) Apply(ctx context.Context, pool session.Pool) error {
	return pool.Atomically(ctx, func(ctx context.Context, on session.Session) error {
		applied, err := lockHistory(ctx, on)
		if err != nil {
			return err
		}
		missing, err := steps.missing(ctx, on, applied)
		if err != nil {
			return err
		}
		for _, step := range missing {
			if err := step.apply(ctx, on); err != nil {
				return fmt.Errorf("migration %s: %w", step.Name, err)
			}
		}
		return nil
	})
}

// missing returns the steps that are not applied, or why they must not be.
func (steps Migrations) missing(ctx context.Context, on session.Session, applied []string) (Migrations, error) {
	var err error
	if len(applied) == 0 {
		err = refuseNarrowEncoding(ctx, on)
	} else {
		err = steps.Only(applied...).CheckColumns(ctx, on)
	}
	if err != nil {
		return nil, err
	}
	missing := slices.DeleteFunc(slices.Clone(steps), func(m Migration) bool { return slices.Contains(applied, m.Name) })
	return missing, missing.refuseForeignTables(ctx, on)
}

// lockHistory waits for other instances, makes the schema and the history if they are
// missing, and returns the steps that are applied.
func lockHistory(ctx context.Context, on session.Session) ([]string, error) {
	if _, err := on.Exec(ctx, "SET LOCAL statement_timeout = 0"); err != nil {
		return nil, err
	}
	if err := on.ExecLong(ctx, "SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", "pinsync migrate "+on.Schema); err != nil {
		return nil, err
	}
	// Even IF NOT EXISTS needs the right to create schemas.
	hasSchema, err := session.QueryValue[bool](ctx, on, "SELECT true FROM pg_namespace WHERE nspname = $1", on.Schema)
	if err != nil {
		return nil, err
	}
	create := createHistory
	if !hasSchema {
		create = createSchema + createHistory
	}
	if _, err := on.Exec(ctx, create); err != nil {
		return nil, err
	}
	return readHistory(ctx, on)
}

func readHistory(ctx context.Context, on session.Session) ([]string, error) {
	return session.QueryValues[string](ctx, on, "SELECT name FROM {schema}.pinsync_migrations")
}

func (m Migration) apply(ctx context.Context, on session.Session) error {
	// A step may rewrite a large table, so only its waits for locks are limited.
	return on.ExecLong(ctx, fmt.Sprintf("SET LOCAL lock_timeout = %d;\n%s", on.Timeout.Milliseconds(), m.script()))
}
