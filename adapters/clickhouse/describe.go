package clickhouse

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"
)

// storedTable is a table or a view as the server has it. It has no columns if it does not exist.
type storedTable struct {
	tableFacts
	columns []storedColumn
	// storage is the table that holds the rows: this one, or the one behind a distribution.
	storage      tableName
	distribution distribution
}

type tableName struct{ Database, Name string }

// condition selects the table's row of system.tables.
func (n tableName) condition() string {
	return "database = " + textLiteral(n.Database) + " AND name = " + textLiteral(n.Name)
}

type tableFacts struct {
	Table, Comment, Engine, SortingKey string
	ID                                 uuid.UUID
}

type storedColumn struct {
	Name, Type, DefaultKind, Default string
	Position                         uint64
}

// describe returns the tables that exist among names.
func (db *DB) describe(ctx context.Context, names ...string) (map[string]storedTable, error) {
	type row struct {
		tableFacts
		storedColumn
	}
	rows, err := query[row](ctx, db, fmt.Sprintf(`
		SELECT c.table, t.comment, t.engine_full, t.sorting_key, t.uuid, c.name, c.type, c.default_kind, c.default_expression, c.position
		FROM (SELECT table, name, type, default_kind, default_expression, position FROM system.columns
			WHERE database = %[1]s AND table IN ('%[2]s')) AS c
		JOIN (SELECT name AS table_name, comment, engine_full, sorting_key, uuid FROM system.tables
			WHERE database = %[1]s AND name IN ('%[2]s')) AS t ON c.table = t.table_name`,
		nameLiteral(db.name), strings.Join(names, "', '")))
	slices.SortFunc(rows, func(a, b row) int { return cmp.Compare(a.Position, b.Position) })
	tables := map[string]storedTable{}
	for _, r := range rows {
		tables[r.Table] = storedTable{
			tableFacts: r.tableFacts, columns: append(tables[r.Table].columns, r.storedColumn), storage: tableName{db.name, r.Table},
		}
	}
	for name, table := range tables {
		if tables[name], err = db.followDistribution(ctx, table); err != nil {
			return nil, tableError(name, err)
		}
	}
	return tables, err
}

func (t storedTable) exists() bool { return len(t.columns) > 0 }

func (t storedTable) column(name string) (storedColumn, bool) {
	for _, c := range t.columns {
		if c.Name == name {
			return c, true
		}
	}
	return storedColumn{}, false
}

// writable is false of a MATERIALIZED, ALIAS or EPHEMERAL column.
func (c storedColumn) writable() bool { return c.DefaultKind == "" || c.DefaultKind == "DEFAULT" }

// checkEngine makes sure that a merge keeps the rows that a read would return. Its error
// follows the table's name.
func (t storedTable) checkEngine(version, sortingKey string) error {
	engine := strings.ReplaceAll(t.Engine, "`", "")
	_, arguments, replacing := strings.Cut(engine, "ReplacingMergeTree")
	arguments, _, _ = strings.Cut(arguments, ")")
	last := arguments[strings.LastIndexAny(arguments, "( ")+1:]
	if !replacing || version != "" && last != version || t.key() != sortingKey {
		return fmt.Errorf("must be a ReplacingMergeTree(%s) ordered by %s, but is %s", version, sortingKey, cmp.Or(engine, "a view"))
	}
	return nil
}

func (t storedTable) key() string {
	return strings.Trim(strings.ReplaceAll(t.SortingKey, "`", ""), "()")
}
