package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// Migrate creates the database, the table, its view <table>_latest, the ledger of resolved dead
// letters and the table of positions, where they are missing. If the table was dropped, its
// positions go back to 0. It is safe to run twice, or from two hosts at once. It refuses a
// table that it did not make, or one that does not suit the row type, and leaves none such behind.
//
// A declared table is only checked, never created or altered.
func (t *Table[R]) Migrate(ctx context.Context) error {
	return t.wrap("migrate", t.migrate(ctx, false))
}

// Adopt is Migrate, but takes over a table that someone else made, if its shape fits. It
// changes nothing of that table but its comment.
func (t *Table[R]) Adopt(ctx context.Context) error { return t.wrap("migrate", t.migrate(ctx, true)) }

// MigrationSQL returns statements that do what Migrate does, without its checks.
func (t *Table[R]) MigrationSQL() string {
	positions, ledger := t.db.createTableSQL(positionsTable, positionsDDL), t.db.createTableSQL(ledgerTable, ledgerDDL)
	statements := []string{t.db.createDatabaseSQL(), positions, ledger}
	if t.declared() {
		statements[0] = "-- The view " + t.viewName() + " depends on the columns of its table, so only migrate itself makes it.\n" + statements[0]
	} else {
		var names []string
		for _, c := range t.shape.Load().columns {
			names = append(names, c.Name)
		}
		statements = append(statements, t.db.resetOrphansSQL(t.spec.Name), t.db.createTableSQL(t.spec.Name, t.spec.DDL),
			"CREATE VIEW IF NOT EXISTS "+t.viewSQL(t.spec.KeyColumn, names))
	}
	return strings.Join(statements, ";\n\n") + ";\n"
}

// migrate needs no lock, as each statement is atomic and may be repeated. It looks
// before it creates, since even IF NOT EXISTS takes the right to create.
func (t *Table[R]) migrate(ctx context.Context, adopt bool) error {
	found, err := t.db.describe(ctx, t.spec.Name, t.viewName(), positionsTable, ledgerTable)
	if err != nil {
		return err
	}
	for _, d := range sharedTables() {
		if stored := found[d.name]; stored.exists() {
			if err := d.check(stored); err != nil {
				return err
			}
		}
	}
	if err := t.db.createDatabase(ctx); err != nil {
		return err
	}
	// The dimension comes first, as it is the one that may be refused.
	if err := t.migrateTable(ctx, found, adopt); err != nil {
		return err
	}
	for _, d := range sharedTables() {
		if !found[d.name].exists() {
			if err := t.db.createTable(ctx, d); err != nil {
				return err
			}
		}
	}
	s, err := t.readShape(ctx)
	if err != nil {
		return err
	}
	if s.unwritable != nil {
		return s.unwritable
	}
	return t.migrateView(ctx, s, found[t.viewName()])
}

func (t *Table[R]) migrateTable(ctx context.Context, found map[string]storedTable, adopt bool) error {
	stored := found[t.spec.Name]
	// This comes first, so that a crash cannot leave an empty table with its predecessor's positions.
	if !stored.exists() && found[positionsTable].exists() {
		if err := t.db.resetOrphans(ctx, t.spec.Name); err != nil {
			return err
		}
	}
	d := definition{name: t.spec.Name, ddl: t.spec.DDL, fits: func(stored storedTable) error {
		s, err := t.shapeOf(ctx, stored)
		if err != nil {
			return err
		}
		return stored.checkEngine(columnUpsertedAt, s.key)
	}}
	switch {
	case t.declared():
		return nil
	case !stored.exists():
		return t.db.createTable(ctx, d)
	case !errors.Is(checkMarker(stored.Comment), errForeign):
		return d.check(stored)
	case !adopt:
		return fmt.Errorf("%w; `migrate --adopt` takes it over if its shape fits", d.check(stored))
	}
	if err := d.fits(stored); err != nil {
		return tableError(d.name, err)
	}
	comment := strings.TrimSuffix(marker+"; "+stored.Comment, "; ")
	return t.db.pool.Exec(ctx, "ALTER TABLE "+t.name()+" MODIFY COMMENT "+stringLiteral(comment))
}

func (db *DB) createDatabase(ctx context.Context) error {
	found, err := values[string](ctx, db, "SELECT name FROM system.databases WHERE name = "+textLiteral(db.name))
	if err != nil || len(found) > 0 {
		return err
	}
	return db.pool.Exec(ctx, db.createDatabaseSQL())
}

// createTable drops the table again if its DDL does not give what d needs. Left there, it
// would outlast the mended DDL.
func (db *DB) createTable(ctx context.Context, d definition) error {
	if err := db.pool.Exec(ctx, db.createTableSQL(d.name, d.ddl)); err != nil {
		return err
	}
	found, err := db.describe(ctx, d.name)
	if err != nil {
		return err
	}
	// Someone else may have come first, so only an empty table with our mark is dropped.
	if err = d.check(found[d.name]); err != nil && found[d.name].Comment == marker {
		if dropErr := db.pool.Exec(context.WithoutCancel(ctx), "DROP TABLE IF EXISTS IF EMPTY "+db.qualify(d.name)+" SYNC"); dropErr != nil {
			return fmt.Errorf("%w; drop it before the next try, since that failed: %w", err, dropErr)
		}
	}
	return err
}

func (db *DB) createDatabaseSQL() string { return "CREATE DATABASE IF NOT EXISTS " + quote(db.name) }

func (db *DB) createTableSQL(name, ddl string) string {
	return fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s\n%s\nCOMMENT '%s'", db.qualify(name), strings.Trim(ddl, "; \t\r\n"), marker)
}
