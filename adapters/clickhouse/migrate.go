package clickhouse

import (
	"context"
	"fmt"
	"strings"
)

// Migrate creates the database, the table, the ledger of resolved dead letters and
// the table of positions, where they are missing. If the table was dropped, its
// positions go back to 0. It is safe to run twice, or from two hosts at once. It
// refuses a table that it did not make, or one that does not suit the row type.
func (t *Table[R]) Migrate(ctx context.Context) error {
	return t.wrap("migrate", t.db.migrate(ctx, t.definitions()))
}

// MigrationSQL returns statements that do what Migrate does, without its checks.
func (t *Table[R]) MigrationSQL() string {
	statements := []string{t.db.createDatabaseSQL()}
	for _, d := range t.definitions() {
		if d.hasPositions {
			statements = append(statements, t.db.resetOrphansSQL(d.name))
		}
		statements = append(statements, t.db.createTableSQL(d))
	}
	return strings.Join(statements, ";\n\n") + ";\n"
}

// definitions are in the order of creation.
func (t *Table[R]) definitions() []definition {
	return []definition{
		{name: positionsTable, ddl: positionsDDL, columns: positionColumns(), sortingKey: positionsKey},
		{name: t.spec.Name, ddl: t.spec.DDL, columns: t.columns, sortingKey: t.spec.KeyColumn, version: columnUpsertedAt, hasPositions: true},
		{name: ledgerTable, ddl: ledgerDDL, columns: ledgerColumns(), sortingKey: ledgerKey},
	}
}

// migrate needs no lock, as each statement is atomic and may be repeated. It looks
// before it creates, since even IF NOT EXISTS takes the right to create.
func (db *DB) migrate(ctx context.Context, tables []definition) error {
	found, err := values[string](ctx, db, "SELECT name FROM system.databases WHERE name = "+textLiteral(db.name))
	if err != nil {
		return err
	}
	if len(found) == 0 {
		if err := db.pool.Exec(ctx, db.createDatabaseSQL()); err != nil {
			return err
		}
	}
	for _, d := range tables {
		if err := db.migrateTable(ctx, d); err != nil {
			return err
		}
	}
	return nil
}

func (db *DB) migrateTable(ctx context.Context, d definition) error {
	stored, err := db.describe(ctx, d.name)
	if err != nil {
		return err
	}
	if len(stored) == 0 {
		if err := db.createTable(ctx, d); err != nil {
			return err
		}
		// Someone else may have come first.
		if stored, err = db.describe(ctx, d.name); err != nil {
			return err
		}
	}
	if err := d.check(stored); err != nil {
		return fmt.Errorf("table %s %w", d.name, err)
	}
	return nil
}

// createTable resets the positions first, so that a crash cannot leave an empty
// table with those of its predecessor.
func (db *DB) createTable(ctx context.Context, d definition) error {
	if d.hasPositions {
		if err := db.resetOrphans(ctx, d.name); err != nil {
			return err
		}
	}
	return db.pool.Exec(ctx, db.createTableSQL(d))
}

func (db *DB) createDatabaseSQL() string { return "CREATE DATABASE IF NOT EXISTS " + quote(db.name) }

func (db *DB) createTableSQL(d definition) string {
	return fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s\n%s\nCOMMENT '%s%d'",
		db.qualify(d.name), strings.Trim(d.ddl, "; \t\r\n"), markerPrefix, format)
}
