package clickhouse

import (
	"context"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/migrate"
)

// ErrForeignTable means that Migrate found the dimension's table made by someone else.
// [Table.Adopt] takes it over if its shape fits.
var ErrForeignTable = migrate.ErrForeign

// Migrate creates the database, the table, its view <table>_latest, the ledger and the tables of
// positions and definitions, where they are missing, and copies pinsync_resolved_letters to the
// ledger. If the table was dropped, its positions go back to 0. It is safe to stop, to run twice,
// or from two hosts at once. It refuses a table that it did not make, or one that does not suit
// the row type, and leaves none such behind.
//
// With Config.Cluster, or in a Replicated database, it makes them replicated and on every server.
// A declared table is only checked, never created or altered.
func (t *Table[R]) Migrate(ctx context.Context) error { return t.migrate(ctx, t.migration()) }

// Adopt is Migrate, but takes over a table that someone else made, if its shape fits. It
// changes nothing of that table but its comment.
func (t *Table[R]) Adopt(ctx context.Context) error { return t.migrate(ctx, t.adoption()) }

// Pending says in short phrases what Migrate would create or change, and changes nothing. It
// returns none if all is up to date. Its error is the one with which Migrate would refuse.
func (t *Table[R]) Pending(ctx context.Context) ([]string, error) {
	steps, err := t.migration().Pending(ctx)
	return steps, t.wrap("check", err)
}

// PendingAdoption is Pending for Adopt.
func (t *Table[R]) PendingAdoption(ctx context.Context) ([]string, error) {
	steps, err := t.adoption().Pending(ctx)
	return steps, t.wrap("check", err)
}

// MigrationSQL returns statements that do what Migrate does, without its checks.
func (t *Table[R]) MigrationSQL() string { return t.migration().Script(t.rowType.Guess()) }

func (t *Table[R]) migration() migrate.Migration {
	return migrate.Migration{DB: t.db, Table: t.spec.Name, DDL: t.spec.DDL, Bind: t.rowType.Bind, OpenEnum: t.openEnum}
}

func (t *Table[R]) adoption() migrate.Migration {
	m := t.migration()
	m.Adopt = true
	return m
}

func (t *Table[R]) migrate(ctx context.Context, m migrate.Migration) error {
	t.state.Store(nil)
	if err := m.Run(ctx); err != nil {
		return t.wrap("migrate", err)
	}
	_, err := t.inspect(ctx)
	return t.wrap("migrate", err)
}
