package postgres

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/ports"
)

// CheckShape implements ports.TableChecker. It names each table or column of the replica
// and the outbox that was renamed, dropped or retyped since Migrate made it, and checks
// the store's project table if that is built in or mapped. It only reads. Columns that
// others added are fine, and so is an upgrade that has yet to be migrated.
func (s *Store) CheckShape(ctx context.Context) error {
	return s.inspect(ctx, func(ctx context.Context, on session, projects ownTable) error {
		if err := on.checkMigrated(ctx, storeMigrations(), "replica_1", "outbox_1"); err != nil || projects == nil {
			return err
		}
		return projects.checkShape(ctx)
	})
}

// IndexWarning implements ports.TableChecker, for the region and city ids of a project
// table that is built in or mapped.
func (s *Store) IndexWarning(ctx context.Context) (warning string, err error) {
	err = s.inspect(ctx, func(ctx context.Context, _ session, projects ownTable) (err error) {
		if projects != nil {
			warning, err = projects.indexWarning(ctx)
		}
		return err
	})
	return warning, err
}

// inspect gives fn the project table if its SQL is ours, or else nil.
func (s *Store) inspect(ctx context.Context, fn func(context.Context, session, ownTable) error) error {
	return transact(ctx, s.begin, s.pool.cfg, snapshot, func(ctx context.Context, tx anyTx, on session) error {
		return s.lend(tx, on).run(ctx, func(ctx context.Context, tx ports.Tx) error {
			projects, _ := tx.Projects().(ownTable)
			return fn(ctx, on, projects)
		})
	})
}

// CheckShape checks the project table alone, on the terms of [Store.CheckShape].
func (p *Projects) CheckShape(ctx context.Context) error {
	return p.on(sqlConn{p.db.DB}).checkShape(ctx)
}

func (t builtInTable) checkShape(ctx context.Context) error {
	return t.checkMigrated(ctx, projectMigrations(), "projects_1")
}

// checkMigrated checks what the applied steps made. The needed ones must be among them.
// A role needs no right to the ledger, and without it has only those checked.
func (s session) checkMigrated(ctx context.Context, steps []migration, needed ...string) error {
	hidden, err := queryValue[bool](ctx, s, "SELECT has_table_privilege(to_regclass($1), 'SELECT') IS FALSE", s.cfg.expand("{schema}.pinsync_migrations"))
	applied := needed
	if err == nil && !hidden {
		applied, err = appliedMigrations(ctx, s)
	}
	if err != nil {
		return err
	}
	for _, name := range needed {
		if !slices.Contains(applied, name) {
			return fmt.Errorf("schema %s lacks migration %s: %w", s.cfg.Schema, name, ports.ErrNotMigrated)
		}
	}
	if err := s.compareShape(ctx, only(steps, applied)); err != nil {
		return err
	}
	var tables []string
	for _, step := range steps {
		tables = append(tables, column(step.columns(), func(c *madeColumn) string { return c.table })...)
	}
	return s.refuseRowSecurity(ctx, s.cfg.Schema, tables...)
}

// refuseRowSecurity names those of tables whose policies apply to our role.
func (s session) refuseRowSecurity(ctx context.Context, schema string, tables ...string) error {
	guarded, err := queryValues[string](ctx, s, `
		SELECT format('%I.%I', n.nspname, c.relname)
		FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = c.relnamespace
		WHERE n.nspname = $1 AND c.relname = ANY($2::name[]) AND row_security_active(c.oid) ORDER BY 1`, schema, tables)
	if err != nil || len(guarded) == 0 {
		return err
	}
	return fmt.Errorf("table %s: %w", strings.Join(guarded, ", "), errRowSecurity)
}

func only(steps []migration, names []string) []migration {
	return slices.DeleteFunc(slices.Clone(steps), func(m migration) bool { return !slices.Contains(names, m.name) })
}

// madeColumn is a column as a migration makes it.
type madeColumn struct{ table, name, sqlType string }

// Our migrations put each column on a line of its own, with its name and a type of one
// word in lower case. A test holds what these find against what the server makes.
var (
	tableStatement   = regexp.MustCompile(`(?:CREATE|ALTER) TABLE \{schema\}\.(\w+)([^;]*);`)
	columnDefinition = regexp.MustCompile(`(?:\n +|ADD COLUMN )([a-z_]+) +([a-z]+)`)
)

func (m migration) columns() (made []madeColumn) {
	for _, table := range tableStatement.FindAllStringSubmatch(m.sql, -1) {
		for _, definition := range columnDefinition.FindAllStringSubmatch(table[2], -1) {
			made = append(made, madeColumn{table[1], definition[1], definition[2]})
		}
	}
	return made
}

const selectMisfits = `
	SELECT CASE
		WHEN c.oid IS NULL THEN format('table %s is missing', w.relation)
		WHEN a.attname IS NULL THEN format('column %s.%s (%s) is missing', w.relation, w.name, w.type)
		ELSE format('column %s.%s is %s, not %s', w.relation, w.name, format_type(a.atttypid, a.atttypmod), w.type) END
	FROM unnest($2::text[], $3::text[], $4::text[]) WITH ORDINALITY AS w(relation, name, type, place)
	LEFT JOIN pg_class AS c ON c.relname = w.relation AND c.relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = $1)
	LEFT JOIN pg_attribute AS a ON a.attrelid = c.oid AND a.attname = w.name
	WHERE (a.atttypid, a.atttypmod) IS DISTINCT FROM (w.type::regtype::oid, -1)
	ORDER BY w.place`

// compareShape holds the catalog against what steps made.
func (s session) compareShape(ctx context.Context, steps []migration) error {
	var want []madeColumn
	for _, step := range steps {
		want = append(want, step.columns()...)
	}
	misfits, err := queryValues[string](ctx, s, selectMisfits, s.cfg.Schema,
		column(want, func(c *madeColumn) string { return c.table }),
		column(want, func(c *madeColumn) string { return c.name }),
		column(want, func(c *madeColumn) string { return c.sqlType }))
	if err != nil || len(misfits) == 0 {
		return err
	}
	return fmt.Errorf("schema %s was changed since it was migrated: %s; undo the change",
		s.cfg.Schema, strings.Join(slices.Compact(misfits), ", "))
}
