package postgres

import (
	"context"
	"database/sql"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/ports"
)

// CheckShape names each table or column of the replica and the outbox that was
// renamed, dropped or retyped since Migrate made it. It only reads. Columns that
// others added are fine, and so is an upgrade that has yet to be migrated.
func (s *Store) CheckShape(ctx context.Context) error {
	return checkShape(ctx, s.db, s.pool.cfg, storeMigrations())
}

// CheckShape checks the project table, on the terms of [Store.CheckShape].
func (p *Projects) CheckShape(ctx context.Context) error {
	return checkShape(ctx, p.db, p.cfg, projectMigrations())
}

func checkShape(ctx context.Context, db *bun.DB, cfg Config, steps []migration) error {
	return transactAlone(ctx, db, cfg, func(ctx context.Context, _ *sql.Tx, on session) error {
		applied, err := appliedMigrations(ctx, on)
		if err != nil {
			return err
		}
		if !slices.Contains(applied, steps[0].name) {
			return fmt.Errorf("schema %s lacks migration %s: %w", cfg.Schema, steps[0].name, ports.ErrNotMigrated)
		}
		return on.compareShape(ctx, steps, applied)
	})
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

// compareShape holds the catalog against those of steps that were applied.
func (s session) compareShape(ctx context.Context, steps []migration, applied []string) error {
	var want []madeColumn
	for _, step := range steps {
		if slices.Contains(applied, step.name) {
			want = append(want, step.columns()...)
		}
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
