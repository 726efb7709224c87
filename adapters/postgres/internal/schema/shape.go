package schema

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/sqlstate"
	"github.com/pin-chessboard/pinsync/ports"
)

// Check fails unless steps are applied, their tables are still as they made them, and no
// policy hides their rows.
func (steps Migrations) Check(ctx context.Context, on session.Session) error {
	if err := steps.CheckApplied(ctx, on); err != nil {
		return err
	}
	if err := steps.CheckColumns(ctx, on); err != nil {
		return err
	}
	return RefuseRowSecurity(ctx, on, on.Schema, session.Column(steps.columns(), func(c *madeColumn) string { return c.table })...)
}

// CheckApplied returns ports.ErrNotMigrated if a step is missing, and another error if the
// schema has a later step than we know.
func (steps Migrations) CheckApplied(ctx context.Context, on session.Session) error {
	applied, err := steps.applied(ctx, on)
	if err != nil {
		return err
	}
	for _, name := range applied {
		if steps.isLater(name) {
			return fmt.Errorf("schema %s has migration %s, which a newer pinsync made: upgrade this program", on.Schema, name)
		}
	}
	for _, step := range steps {
		if !slices.Contains(applied, step.Name) {
			return fmt.Errorf("schema %s lacks migration %s: %w", on.Schema, step.Name, ports.ErrNotMigrated)
		}
	}
	return nil
}

// isLater reports whether name continues a series of steps, and is not one of them.
func (steps Migrations) isLater(name string) bool {
	series, _, _ := strings.Cut(name, "_")
	inSeries := slices.ContainsFunc(steps, func(m Migration) bool { return strings.HasPrefix(m.Name, series+"_") })
	return inSeries && len(steps.Only(name)) == 0
}

// applied reads the history. A role needs no right to that: for one without it, the catalog
// tells, where a step counts as missing if all of its columns are.
func (steps Migrations) applied(ctx context.Context, on session.Session) ([]string, error) {
	hidden, err := session.QueryValue[bool](ctx, on,
		"SELECT has_table_privilege(to_regclass($1), 'SELECT') IS FALSE", on.Expand("{schema}.pinsync_migrations"))
	if err != nil {
		return nil, err
	}
	if !hidden {
		return readHistory(ctx, on)
	}
	present, err := session.QueryValues[string](ctx, on, `
		SELECT c.relname || '.' || a.attname
		FROM pg_namespace AS n JOIN pg_class AS c ON c.relnamespace = n.oid JOIN pg_attribute AS a ON a.attrelid = c.oid
		WHERE n.nspname = $1 AND c.relname = ANY($2::name[])`,
		on.Schema, session.Column(steps.columns(), func(c *madeColumn) string { return c.table }))
	if err != nil {
		return nil, err
	}
	var names []string
	for _, step := range steps {
		made := Migrations{step}.columns()
		if len(made) == 0 || slices.ContainsFunc(made, func(c madeColumn) bool { return slices.Contains(present, c.table+"."+c.name) }) {
			names = append(names, step.Name)
		}
	}
	return names, nil
}

// RefuseRowSecurity names those of tables whose policies apply to our role.
func RefuseRowSecurity(ctx context.Context, on session.Session, schema string, tables ...string) error {
	guarded, err := session.QueryValues[string](ctx, on, `
		SELECT format('%I.%I', n.nspname, c.relname)
		FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = c.relnamespace
		WHERE n.nspname = $1 AND c.relname = ANY($2::name[]) AND row_security_active(c.oid) ORDER BY 1`, schema, tables)
	if err != nil || len(guarded) == 0 {
		return err
	}
	return fmt.Errorf("table %s: %w", strings.Join(guarded, ", "), sqlstate.ErrRowSecurity)
}

// madeColumn is a column as a migration makes it.
type madeColumn struct{ table, name, sqlType string }

// Our migrations put each column on a line of its own, with its name and a type of one
// word in lower case. A test holds what these find against what the server makes.
var (
	tableStatement   = regexp.MustCompile(`(?:CREATE|ALTER) TABLE \{schema\}\.(\w+)([^;]*);`)
	columnDefinition = regexp.MustCompile(`(?:\n +|ADD COLUMN )([a-z_]+) +([a-z]+(?:\[\])?)`)
)

func (steps Migrations) columns() []madeColumn {
	var made []madeColumn
	for _, step := range steps {
		for _, table := range tableStatement.FindAllStringSubmatch(step.SQL, -1) {
			for _, definition := range columnDefinition.FindAllStringSubmatch(table[2], -1) {
				made = append(made, madeColumn{table[1], definition[1], definition[2]})
			}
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

// CheckColumns names each table or column that is no longer as steps made it.
func (steps Migrations) CheckColumns(ctx context.Context, on session.Session) error {
	want := steps.columns()
	misfits, err := session.QueryValues[string](ctx, on, selectMisfits, on.Schema,
		session.Column(want, func(c *madeColumn) string { return c.table }),
		session.Column(want, func(c *madeColumn) string { return c.name }),
		session.Column(want, func(c *madeColumn) string { return c.sqlType }))
	if err != nil || len(misfits) == 0 {
		return err
	}
	return fmt.Errorf("schema %s was changed since it was migrated: %s; undo the change",
		on.Schema, strings.Join(slices.Compact(misfits), ", "))
}
