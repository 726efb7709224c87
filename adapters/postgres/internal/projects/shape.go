package projects

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/schema"
	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
)

// columnKind is the types that will do for a column.
type columnKind struct {
	name  string
	types []string // as in pg_type
}

var (
	uuidKind    = columnKind{name: "uuid", types: []string{"uuid"}}
	integerKind = columnKind{name: "an integer", types: []string{"int2", "int4", "int8"}}
	textKind    = columnKind{name: "text or varchar", types: []string{"text", "varchar", "citext"}}
	timeKind    = columnKind{name: "timestamptz or timestamp", types: []string{"timestamptz", "timestamp"}}
	jsonKind    = columnKind{name: "json, jsonb or text", types: []string{"json", "jsonb", "text", "varchar"}}
	actorKind   = columnKind{name: "text, varchar or uuid", types: append([]string{"uuid"}, textKind.types...)}
	deletedKind = columnKind{name: "a boolean, or a time that is NULL while the project lives", types: append([]string{"bool", "date"}, timeKind.types...)}
)

// role is what one column is for.
type role struct {
	key, column string
	// kind is zero for a column that may have any type.
	kind    columnKind
	written bool
}

func (c Columns) roles() []role {
	return []role{
		{key: "id", column: c.ID, kind: uuidKind},
		{key: "version", column: c.Version, kind: integerKind, written: true},
		{key: "region_id", column: c.RegionID, kind: integerKind},
		{key: "region_name", column: c.RegionName, kind: textKind, written: true},
		{key: "city_id", column: c.CityID, kind: integerKind},
		{key: "city_name", column: c.CityName, kind: textKind, written: true},
		{key: "updated_at", column: c.UpdatedAt, kind: timeKind, written: true},
		{key: "updated_by", column: c.UpdatedBy, kind: actorKind, written: true},
		c.deletedRole(),
	}
}

func (c Columns) deletedRole() role {
	return role{key: "deleted", column: c.Deleted, kind: deletedKind}
}

// relationKind is what a mapping may name, with its letters in pg_class.relkind.
type relationKind struct{ noun, letters string }

const partitionedTable = "p"

var (
	tableKind = relationKind{"table", "rp"}
	// A materialized view would give the names from before the refresh.
	viewKind = relationKind{"view", "vrp"}
)

// foundColumn is a column as the catalog has it.
type foundColumn struct {
	relationKind   string // as in pg_class
	name, declared string
	baseType       string // beneath a domain
	length         int    // of a varchar; negative without a limit
	generated      bool
	notNull        bool
	indexed        bool // it leads an index that serves a search for any value
}

const selectColumns = `
	SELECT c.relkind::text, a.attname::text, format_type(a.atttypid, a.atttypmod), coalesce(base.typname, t.typname)::text,
		greatest(a.atttypmod, t.typtypmod) - 4, a.attgenerated <> '' OR a.attidentity = 'a', a.attnotnull OR t.typnotnull,
		EXISTS (
			SELECT FROM pg_index AS i WHERE i.indrelid = c.oid AND i.indkey[0] = a.attnum AND i.indisvalid
			AND (i.indpred IS NULL OR pg_get_expr(i.indpred, c.oid) = format('(%I IS NOT NULL)', a.attname)
				OR pg_get_expr(i.indpred, c.oid) IN (SELECT format(predicate, quote_ident($3)) FROM unnest($4::text[]) AS predicate)))
	FROM pg_namespace AS n
	JOIN pg_class AS c ON c.relnamespace = n.oid
	JOIN pg_attribute AS a ON a.attrelid = c.oid AND NOT a.attisdropped
	JOIN pg_type AS t ON t.oid = a.atttypid
	LEFT JOIN pg_type AS base ON base.oid = t.typbasetype
	WHERE n.nspname = $1 AND c.relname = $2`

// columnsOf returns nothing if the table or view does not exist. A partial index counts if it has
// one of livePredicates.
func (t projectTable) columnsOf(ctx context.Context, on session.Session, relation string, livePredicates ...string) ([]foundColumn, error) {
	return session.Query(ctx, on, func(c *foundColumn) []any {
		return []any{&c.relationKind, &c.name, &c.declared, &c.baseType, &c.length, &c.generated, &c.notNull, &c.indexed}
	}, selectColumns, t.schema, relation, t.columns.Deleted, livePredicates)
}

// CheckShape implements Table.
func (t *Mapped) CheckShape(ctx context.Context, on session.Session) error {
	if err := t.checkColumns(ctx, on); err != nil {
		return err
	}
	if t.columns.Deleted != "" { // Its type may have changed.
		if _, err := t.readLiveTest(ctx, on); err != nil {
			return err
		}
	}
	if err := schema.RefuseRowSecurity(ctx, on, t.schema, t.name); err != nil || t.snapshots == "" {
		return err
	}
	// Only the server knows whose policies apply beneath a view. It says so when it prepares a query.
	_, err := on.Exec(ctx, "PREPARE pinsync_view AS SELECT FROM "+t.from(t.snapshots)+"; DEALLOCATE pinsync_view")
	return err
}

func (t *Mapped) checkColumns(ctx context.Context, on session.Session) error {
	roles := t.columns.roles()
	for _, name := range t.publish {
		roles = append(roles, role{column: name})
	}
	found, err := t.columnsOf(ctx, on, t.name)
	if err != nil {
		return err
	}
	misfits := t.misfits(found, tableKind, t.name, roles)
	if t.snapshots != "" {
		found, err := t.columnsOf(ctx, on, t.snapshots)
		if err != nil {
			return err
		}
		viewRoles := []role{{column: "id", kind: uuidKind}, {column: "payload", kind: jsonKind}}
		misfits = append(misfits, t.misfits(found, viewKind, t.snapshots, viewRoles)...)
	}
	return misfitError(misfits)
}

func misfitError(misfits []string) error {
	if len(misfits) == 0 {
		return nil
	}
	return fmt.Errorf("the project table does not fit its mapping: %s", strings.Join(misfits, "; "))
}

// misfits returns each way in which a relation is not of kind, or its columns do not suit roles.
func (t projectTable) misfits(found []foundColumn, kind relationKind, relation string, roles []role) []string {
	name := t.relation(relation)
	switch {
	case len(found) == 0:
		return []string{fmt.Sprintf("%s %s is missing", kind.noun, name)}
	case !strings.Contains(kind.letters, found[0].relationKind):
		return []string{fmt.Sprintf("%s is not a plain %s", name, kind.noun)}
	}
	var misfits []string
	for _, r := range roles {
		if fault := t.fault(r, found); r.column != "" && fault != "" {
			misfits = append(misfits, fmt.Sprintf("column %s.%s %s", name, pgx.Identifier{r.column}.Sanitize(), fault))
		}
	}
	return misfits
}

// fault says why no column among found suits r, or is empty.
func (t projectTable) fault(r role, found []foundColumn) string {
	i := slices.IndexFunc(found, func(c foundColumn) bool { return c.name == r.column })
	if i < 0 {
		i = slices.IndexFunc(found, func(c foundColumn) bool { return strings.EqualFold(c.name, r.column) })
		if i >= 0 {
			return fmt.Sprintf("is missing (names are exact, and there is %q)", found[i].name)
		}
		return "is missing"
	}
	c := found[i]
	switch {
	case r.kind.types == nil:
	case r.key == "version" && c.baseType == "xid":
		return fmt.Sprintf("is a transaction's id, which pinsync cannot raise and which wraps around, while a project's events need a rising version: "+
			`run ALTER TABLE %s ADD "Revision" bigint NOT NULL DEFAULT 1, map version to that column, and raise it in each of your own edits`, t.relation(t.name))
	case !slices.Contains(r.kind.types, c.baseType):
		return fmt.Sprintf("is %s, not %s", c.declared, r.kind.name)
	case c.generated && r.written:
		return "is generated, so it cannot be written"
	case r.key == "id" && !c.indexed: // Each project of a refresh would cost a scan of the table.
		return "has no index: make it the primary key, or the first column of that"
	case r.key == "deleted" && c.baseType != "bool" && c.notNull:
		return "is a time that cannot be NULL, so every project would count as deleted"
	case r.key == "updated_by":
		return actorFault(t.actor, c)
	}
	return ""
}

func actorFault(actor string, c foundColumn) string {
	switch {
	case c.baseType == "uuid" && !isUUID(actor):
		return fmt.Sprintf("is %s, and the actor %q is no uuid: set actor to the uuid that stands for pinsync", c.declared, actor)
	case c.baseType == "varchar" && 0 <= c.length && c.length < utf8.RuneCountInString(actor):
		return fmt.Sprintf("is %s, too short for the actor %q: set actor to a text of at most %d characters", c.declared, actor, c.length)
	}
	return ""
}

// isUUID leaves out the URN, which PostgreSQL does not take.
func isUUID(text string) bool { return uuid.Validate(text) == nil && !strings.Contains(text, ":") }
