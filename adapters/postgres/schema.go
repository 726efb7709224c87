package postgres

import (
	"context"
	_ "embed"
	"errors"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/projects"
	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/schema"
	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/sqlstate"
	"github.com/pin-chessboard/pinsync/ports"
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
	//go:embed migrations/replica_5.sql
	replicaV5 string
	//go:embed migrations/replica_6.sql
	replicaV6 string
	//go:embed migrations/replica_7.sql
	replicaV7 string
	//go:embed migrations/replica_8.sql
	replicaV8 string
	//go:embed migrations/outbox_1.sql
	outboxV1 string
	//go:embed migrations/projects_1.sql
	projectsV1 string
)

var (
	storeMigrations = schema.Migrations{
		{Name: "replica_1", SQL: replicaV1},
		{Name: "outbox_1", SQL: outboxV1},
		{Name: "replica_2", SQL: replicaV2},
		{Name: "replica_3", SQL: replicaV3},
		{Name: "replica_4", SQL: replicaV4},
		{Name: "replica_5", SQL: replicaV5},
		{Name: "replica_6", SQL: replicaV6},
		{Name: "replica_7", SQL: replicaV7},
		{Name: "replica_8", SQL: replicaV8},
	}
	projectMigrations = schema.Migrations{{Name: "projects_1", SQL: projectsV1}}
)

// Migrate creates or upgrades the schema, the replica and the outbox. It is safe
// to run again and from several hosts at once. It refuses a table of one of those
// names that it did not make, one that was changed since, and a first migration
// in a database whose encoding cannot hold every name.
func (s *Store) Migrate(ctx context.Context) error { return storeMigrations.Apply(ctx, s.pool) }

// Pending says in short phrases what Migrate would create or change, and where, beginning with
// the database if [CreateDatabase] has yet to make that. It is empty when all is up to date, and
// its error is what Migrate would refuse. It only reads.
func (s *Store) Pending(ctx context.Context) ([]string, error) {
	plan, err := storeMigrations.Plan(ctx, s.pool.Session)
	if err != nil {
		return nil, err
	}
	return append(plan.PlaceChanges(), plan.TableChanges("the replica's tables")...), nil
}

// MigrationSQL returns what Migrate runs on an empty database.
func (s *Store) MigrationSQL() string { return storeMigrations.Script(s.pool.Config) }

// CheckShape implements ports.Store. It refuses a schema that lacks a migration or has a newer
// one, and names each table or column of the replica and the outbox that was renamed, dropped
// or retyped since, or whose rows a policy may hide. It checks the project table too, if that
// is built in or mapped, and what is wrong with that comes before ports.ErrNotMigrated. It only
// reads. Columns that others added are fine.
func (s *Store) CheckShape(ctx context.Context) error {
	err := s.inspect(ctx, func(ctx context.Context, on session.Session, tables []projects.Table) error {
		if err := storeMigrations.Check(ctx, on); err != nil {
			return err
		}
		return checkTables(ctx, on, tables)
	})
	if !errors.Is(err, ports.ErrNotMigrated) {
		return err
	}
	// A missing table has ended that transaction.
	if fault := s.inspect(ctx, checkTables); fault != nil && !errors.Is(fault, ports.ErrNotMigrated) {
		return fault
	}
	return err
}

func checkTables(ctx context.Context, on session.Session, tables []projects.Table) error {
	for _, table := range tables {
		if err := table.CheckShape(ctx, on); err != nil {
			return err
		}
	}
	return nil
}

// Warnings implements ports.Store. It warns of an encoding other than UTF8, and of a missing
// index on the region or city id of a project table that is built in or mapped.
func (s *Store) Warnings(ctx context.Context) ([]ports.Warning, error) {
	var warnings []ports.Warning
	err := s.inspect(ctx, func(ctx context.Context, on session.Session, tables []projects.Table) error {
		text, err := schema.EncodingWarning(ctx, on)
		if err != nil {
			return err
		}
		if text != "" {
			warnings = append(warnings, ports.Warning{Name: "not-utf8", Text: text})
		}
		for _, table := range tables {
			text, err := table.IndexWarning(ctx, on)
			if err != nil {
				return err
			}
			if text != "" {
				warnings = append(warnings, ports.Warning{Name: "missing-index", Text: text})
			}
		}
		return nil
	})
	return warnings, err
}

// inspect gives fn a transaction, and the project tables whose SQL is ours.
func (s *Store) inspect(ctx context.Context, fn func(context.Context, session.Session, []projects.Table) error) error {
	// A rejected statement is the host's own SQL, which is not ours to check. Any other failure
	// may hide a table of ours.
	contents, err := s.projectContents(ctx)
	if err != nil && !sqlstate.IsRejectedStatement(err) {
		return err
	}
	return s.pool.Atomically(ctx, func(ctx context.Context, on session.Session) error { return fn(ctx, on, contents.Tables) })
}
