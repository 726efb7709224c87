package clickhouse

import (
	"cmp"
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
// With Config.Cluster, or in a Replicated database, it makes them replicated and on every server.
// A declared table is only checked, never created or altered.
func (t *Table[R]) Migrate(ctx context.Context) error {
	return t.wrap("migrate", t.migrate(ctx, false))
}

// Adopt is Migrate, but takes over a table that someone else made, if its shape fits. It
// changes nothing of that table but its comment.
func (t *Table[R]) Adopt(ctx context.Context) error { return t.wrap("migrate", t.migrate(ctx, true)) }

// MigrationSQL returns statements that do what Migrate does, without its checks.
func (t *Table[R]) MigrationSQL() string {
	p := placement{cluster: t.db.config.Cluster}
	statements := []string{t.db.createDatabaseSQL(p), t.db.createTableSQL(p, positionsTable, positionsDDL), t.db.createTableSQL(p, ledgerTable, ledgerDDL)}
	if t.declared() {
		statements[0] = "-- The view " + t.viewName() + " depends on the columns of its table, so only migrate itself makes it.\n" + statements[0]
	} else {
		var names []string
		for _, c := range t.shape.Load().columns {
			names = append(names, c.Name)
		}
		statements = append(statements, t.db.resetOrphansSQL(t.spec.Name), t.db.createTableSQL(p, t.spec.Name, t.spec.DDL),
			"CREATE VIEW IF NOT EXISTS "+t.viewSQL(p, t.spec.KeyColumn, names))
	}
	return strings.Join(statements, ";\n\n") + ";\n"
}

// migrate needs no lock, as each statement is atomic and may be repeated. It looks
// before it creates, since even IF NOT EXISTS takes the right to create.
func (t *Table[R]) migrate(ctx context.Context, adopt bool) error {
	names := []string{t.spec.Name, t.viewName(), positionsTable, ledgerTable}
	found, err := t.db.describe(ctx, names...)
	if err != nil {
		return err
	}
	for _, d := range sharedTables() {
		if stored := found[d.name]; stored.exists() {
			if err := cmp.Or(d.check(stored), tableError(d.name, t.db.checkReplicated(stored))); err != nil {
				return err
			}
		}
	}
	p, err := t.db.place(ctx, len(found) == len(names))
	if err != nil {
		return err
	}
	// The dimension comes first, as it is the one that may be refused.
	if err := t.migrateTable(ctx, p, found, adopt); err != nil {
		return err
	}
	for _, d := range sharedTables() {
		if !found[d.name].exists() {
			if err := t.db.createTable(ctx, p, d); err != nil {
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
	return t.migrateView(ctx, p, s, found[t.viewName()])
}

func (t *Table[R]) migrateTable(ctx context.Context, p placement, found map[string]storedTable, adopt bool) error {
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
		misSharded, err := t.db.checkSharding(ctx, stored, s.key)
		return cmp.Or(err, stored.checkEngine(columnUpsertedAt, s.key), misSharded, t.db.checkReplicated(stored))
	}}
	switch {
	case t.declared():
		return nil
	case !stored.exists():
		return t.db.createTable(ctx, p, d)
	case !errors.Is(checkMarker(stored.Comment), errForeign):
		return d.check(stored)
	case !adopt:
		return fmt.Errorf("%w; `migrate --adopt` takes it over if its shape fits", d.check(stored))
	}
	if err := d.fits(stored); err != nil {
		return tableError(d.name, err)
	}
	comment := strings.TrimSuffix(marker+"; "+stored.Comment, "; ")
	return t.db.pool.Exec(ctx, "ALTER TABLE "+t.name()+p.onCluster()+" MODIFY COMMENT "+stringLiteral(comment))
}

// createTable drops the table again if its DDL does not give what d needs. Left there, it
// would outlast the mended DDL.
func (db *DB) createTable(ctx context.Context, p placement, d definition) error {
	if err := db.pool.Exec(ctx, db.createTableSQL(p, d.name, d.ddl)); err != nil {
		return err
	}
	found, err := db.describe(ctx, d.name)
	if err != nil {
		return err
	}
	// Someone else may have come first, so only an empty table with our mark is dropped.
	if err = d.check(found[d.name]); err != nil && found[d.name].Comment == marker {
		if dropErr := db.pool.Exec(context.WithoutCancel(ctx), "DROP TABLE IF EXISTS IF EMPTY "+db.qualify(d.name)+p.onCluster()+" SYNC"); dropErr != nil {
			return fmt.Errorf("%w; drop it before the next try, since that failed: %w", err, dropErr)
		}
	}
	return err
}
