package postgres

import (
	"context"
	"database/sql"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/uptrace/bun"
)

var (
	//go:embed migrations/replica_1.sql
	replicaV1 string
	//go:embed migrations/replica_2.sql
	replicaV2 string
	//go:embed migrations/replica_3.sql
	replicaV3 string
	//go:embed migrations/replica_4.sql
	replicaV4 string
	//go:embed migrations/outbox_1.sql
	outboxV1 string
	//go:embed migrations/projects_1.sql
	projectsV1 string
)

// migration is one step. Once released it is never edited: add another after it.
type migration struct{ name, sql string }

func storeMigrations() []migration {
	return []migration{
		{"replica_1", replicaV1}, {"outbox_1", outboxV1}, {"replica_2", replicaV2}, {"replica_3", replicaV3}, {"replica_4", replicaV4},
	}
}

func projectMigrations() []migration { return []migration{{"projects_1", projectsV1}} }

// The ledger is our own, because bun's belongs to the host.
const (
	createSchema = "CREATE SCHEMA IF NOT EXISTS {schema};\n"
	createLedger = `CREATE TABLE IF NOT EXISTS {schema}.pinsync_migrations (
    name       text PRIMARY KEY,
    applied_at timestamptz NOT NULL DEFAULT now()
);
`
)

func (m migration) script() string {
	return m.sql + "INSERT INTO {schema}.pinsync_migrations (name) VALUES ('" + m.name + "');\n"
}

// Migrate creates or upgrades the schema, the replica and the outbox. It is safe
// to run again and from several hosts at once. It refuses a table of one of those
// names that it did not make, one that was changed since, and a first migration
// in a database whose encoding cannot hold every name.
func (s *Store) Migrate(ctx context.Context) error {
	return migrate(ctx, s.db, s.pool.cfg, storeMigrations())
}

// MigrationSQL returns what Migrate runs on an empty database.
func (s *Store) MigrationSQL() string { return script(s.pool.cfg, storeMigrations()) }

// Migrate creates or upgrades the project table, on the terms of [Store.Migrate].
func (p *Projects) Migrate(ctx context.Context) error {
	return migrate(ctx, p.db, p.cfg, projectMigrations())
}

// MigrationSQL returns what Migrate runs on an empty database.
func (p *Projects) MigrationSQL() string { return script(p.cfg, projectMigrations()) }

func script(cfg Config, steps []migration) string {
	parts := append([]string{"BEGIN;\n" + createSchema + createLedger}, column(steps, (*migration).script)...)
	return cfg.expand(strings.Join(parts, "\n") + "COMMIT;\n")
}

func appliedMigrations(ctx context.Context, on session) ([]string, error) {
	return queryValues[string](ctx, on, "SELECT name FROM {schema}.pinsync_migrations")
}

func migrate(ctx context.Context, db *bun.DB, cfg Config, steps []migration) error {
	return transactAlone(ctx, db, cfg, func(ctx context.Context, _ *sql.Tx, on session) error {
		if _, err := on.exec(ctx, "SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", "pinsync migrate "+cfg.Schema); err != nil {
			return err
		}
		// Even IF NOT EXISTS needs the right to create schemas.
		hasSchema, err := queryValue[bool](ctx, on, "SELECT true FROM pg_namespace WHERE nspname = $1", cfg.Schema)
		if err != nil {
			return err
		}
		setUp := createLedger
		if !hasSchema {
			setUp = createSchema + createLedger
		}
		if _, err := on.exec(ctx, setUp); err != nil {
			return err
		}
		applied, err := appliedMigrations(ctx, on)
		if err != nil {
			return err
		}
		if len(applied) == 0 {
			err = on.refuseNarrowEncoding(ctx)
		} else {
			err = on.compareShape(ctx, only(steps, applied))
		}
		if err != nil {
			return err
		}
		for _, step := range steps {
			if slices.Contains(applied, step.name) {
				continue
			}
			if err := step.apply(ctx, on); err != nil {
				return fmt.Errorf("migration %s: %w", step.name, err)
			}
		}
		return nil
	})
}

func (m migration) apply(ctx context.Context, on session) error {
	_, err := on.exec(ctx, m.script())
	if sqlState(err) == duplicateTable {
		return fmt.Errorf("schema %s has a table that pinsync did not make and will not touch; rename it or choose another schema: %w", on.cfg.Schema, err)
	}
	return err
}
