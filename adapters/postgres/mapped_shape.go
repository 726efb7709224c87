package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/pin-chessboard/pinsync/domain/project"
)

// columnKind is the types that will do for a column.
type columnKind struct {
	name      string
	types     []string // as in pg_type
	minLength int
}

var (
	uuidKind    = columnKind{name: "uuid", types: []string{"uuid"}}
	integerKind = columnKind{name: "an integer", types: []string{"int2", "int4", "int8"}}
	textKind    = columnKind{name: "text or varchar", types: []string{"text", "varchar", "citext"}}
	timeKind    = columnKind{name: "timestamptz or timestamp", types: []string{"timestamptz", "timestamp"}}
	jsonKind    = columnKind{name: "json, jsonb or text", types: []string{"json", "jsonb", "text", "varchar"}}
	authorKind  = columnKind{name: "a text that holds " + project.SystemActor, types: textKind.types, minLength: len(project.SystemActor)}
)

// foundColumn is a column as the catalog has it.
type foundColumn struct {
	relationKind   string // as in pg_class
	name, declared string
	baseType       string // beneath a domain
	length         int    // of a varchar; negative without a limit
	generated      bool
	indexed        bool // it leads an index that serves a search for any value
}

const selectColumns = `
	SELECT c.relkind::text, a.attname::text, format_type(a.atttypid, a.atttypmod), coalesce(base.typname, t.typname)::text,
		greatest(a.atttypmod, t.typtypmod) - 4, a.attgenerated <> '' OR a.attidentity = 'a',
		EXISTS (
			SELECT FROM pg_index AS i WHERE i.indrelid = c.oid AND i.indkey[0] = a.attnum AND i.indisvalid
			AND (i.indpred IS NULL OR pg_get_expr(i.indpred, c.oid) = format('(%I IS NOT NULL)', a.attname)))
	FROM pg_namespace AS n
	JOIN pg_class AS c ON c.relnamespace = n.oid
	JOIN pg_attribute AS a ON a.attrelid = c.oid AND NOT a.attisdropped
	JOIN pg_type AS t ON t.oid = a.atttypid
	LEFT JOIN pg_type AS base ON base.oid = t.typbasetype
	WHERE n.nspname = $1 AND c.relname = $2`

// columnsOf returns nothing if the table or view does not exist.
func (t projectTable) columnsOf(ctx context.Context, relation string) ([]foundColumn, error) {
	return query(ctx, t.session, func(c *foundColumn) []any {
		return []any{&c.relationKind, &c.name, &c.declared, &c.baseType, &c.length, &c.generated, &c.indexed}
	}, selectColumns, t.spec.Schema, relation)
}

func (t mappedTable) checkShape(ctx context.Context) error {
	roles := t.spec.Columns.roles()
	for _, name := range t.spec.Publish {
		roles = append(roles, role{column: name})
	}
	misfits, err := t.misfits(ctx, "table", t.spec.Table, "rp", roles)
	if err == nil && t.spec.Snapshots != "" {
		var more []string // A materialized view would give the names from before the refresh.
		more, err = t.misfits(ctx, "view", t.spec.Snapshots, "vrp", []role{{"", "id", uuidKind}, {"", "payload", jsonKind}})
		misfits = append(misfits, more...)
	}
	if err != nil {
		return err
	}
	if len(misfits) > 0 {
		return fmt.Errorf("the project table does not fit its mapping: %s", strings.Join(misfits, "; "))
	}
	if err := t.refuseRowSecurity(ctx, t.spec.Schema, t.spec.Table); err != nil || t.spec.Snapshots == "" {
		return err
	}
	// Only the server knows whose policies apply beneath a view. It says so when it prepares a query.
	_, err = t.exec(ctx, "PREPARE pinsync_view AS SELECT FROM "+t.spec.from(t.spec.Snapshots)+"; DEALLOCATE pinsync_view")
	return err
}

// misfits holds a relation, which must be of one of kinds, against roles.
func (t mappedTable) misfits(ctx context.Context, noun, relation, kinds string, roles []role) (misfits []string, err error) {
	found, err := t.columnsOf(ctx, relation)
	name := t.spec.relation(relation)
	switch {
	case err != nil:
		return nil, err
	case len(found) == 0:
		return []string{fmt.Sprintf("%s %s is missing", noun, name)}, nil
	case !strings.Contains(kinds, found[0].relationKind):
		return []string{fmt.Sprintf("%s is not a plain %s", name, noun)}, nil
	}
	for _, r := range roles {
		if fault := r.faultIn(found); r.column != "" && fault != "" {
			misfits = append(misfits, fmt.Sprintf("column %s.%s %s", name, pgx.Identifier{r.column}.Sanitize(), fault))
		}
	}
	return misfits, nil
}

func (r role) faultIn(found []foundColumn) string {
	i := slices.IndexFunc(found, func(c foundColumn) bool { return c.name == r.column })
	if i < 0 {
		if i = slices.IndexFunc(found, func(c foundColumn) bool { return strings.EqualFold(c.name, r.column) }); i >= 0 {
			return fmt.Sprintf("is missing (names are exact, and there is %q)", found[i].name)
		}
		return "is missing"
	}
	switch c := found[i]; {
	case r.kind.types == nil: // A published column may have any type.
	case !slices.Contains(r.kind.types, c.baseType), 0 <= c.length && c.length < r.kind.minLength && c.baseType == "varchar":
		return fmt.Sprintf("is %s, not %s", c.declared, r.kind.name)
	case c.generated && !strings.HasSuffix(r.key, "id") && r.key != "":
		return "is generated, so it cannot be written"
	case r.key == "id" && !c.indexed: // Each project of a refresh would cost a scan of the table.
		return "has no index: make it the primary key"
	}
	return ""
}

func (t projectTable) indexWarning(ctx context.Context) (string, error) {
	found, err := t.columnsOf(ctx, t.spec.Table)
	var statements []string
	for _, c := range found {
		if !c.indexed && (c.name == t.spec.Columns.RegionID || c.name == t.spec.Columns.CityID) {
			statements = append(statements, fmt.Sprintf("CREATE INDEX CONCURRENTLY ON %s (%s)", t.spec.relation(t.spec.Table), pgx.Identifier{c.name}.Sanitize()))
		}
	}
	if err != nil || len(statements) == 0 {
		return "", err
	}
	slices.Sort(statements)
	return "an index is missing, so each new or renamed region or city reads the whole project table: " + strings.Join(statements, "; "), nil
}
