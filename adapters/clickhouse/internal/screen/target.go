package screen

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
)

// maxDepth ends a chain of views that leads back to its start.
const maxDepth = 8

// target is a table that an insert reaches, directly or through materialized views. The server
// wrote its expressions, so they are SQL as they stand.
type target struct {
	catalog.Table
	// keys are the expressions of its partition key, sorting key and indexes.
	keys  []string
	views []view
}

// view is a materialized view.
type view struct {
	selectSQL string
	columns   []string
	// into has no columns if the user may not see it.
	into target
}

// definition is a table or a view in system.tables.
type definition struct {
	Database, Name, ID, Statement, Select string
	Keys                                  []string
}

func readTarget(ctx context.Context, db *database.DB, table catalog.Table, depth int) (target, error) {
	t := target{Table: table}
	if !table.Exists() || depth == maxDepth {
		return t, nil
	}
	found, err := database.Query[definition](ctx, db, fmt.Sprintf(`
		SELECT database, name, toString(uuid), create_table_query, as_select, [partition_key, sorting_key] FROM system.tables
		WHERE (database, name) IN (
			SELECT arrayJoin(arrayPushBack(arrayZip(dependencies_database, dependencies_table), (database, name)))
			FROM system.tables WHERE %[1]s)
		AND (%[1]s OR engine = 'MaterializedView' AND NOT getSetting('materialized_views_ignore_errors'))`,
		table.Storage.Condition("name")))
	if err != nil {
		return t, err
	}
	for _, d := range found {
		if d.fullName() == table.Storage {
			t.keys = d.keys()
			continue
		}
		v, err := readView(ctx, db, d, depth)
		if err != nil {
			return t, err
		}
		t.views = append(t.views, v)
	}
	return t, nil
}

func readView(ctx context.Context, db *database.DB, d definition, depth int) (view, error) {
	v := view{selectSQL: d.Select}
	var err error
	v.columns, err = database.Values[string](ctx, db, "SELECT name FROM system.columns WHERE "+d.fullName().Condition("table"))
	if err != nil {
		return v, err
	}
	name := d.destination()
	elsewhere := *db
	elsewhere.Name = name.Database
	found, err := catalog.Describe(ctx, &elsewhere, name.Table)
	if _, remote := errors.AsType[*catalog.UnfitError](err); remote { // It is Distributed over other servers.
		return v, nil
	}
	if err != nil {
		return v, err
	}
	v.into, err = readTarget(ctx, db, found[name.Table], depth+1)
	return v, err
}

func (d definition) fullName() catalog.FullName {
	return catalog.FullName{Database: d.Database, Table: d.Name}
}

func (d definition) keys() []string {
	keys := slices.DeleteFunc(d.Keys, func(key string) bool { return key == "" })
	for _, element := range sqltext.Scan(d.Statement).List() {
		if element.At(0) == "INDEX" {
			expression, _, _ := element[2:].Cut("TYPE")
			keys = append(keys, expression.String())
		}
	}
	return keys
}

// destination returns the table that a view writes to.
func (d definition) destination() catalog.FullName {
	const to = 6 // CREATE MATERIALIZED VIEW db . name TO db . name
	tokens := sqltext.Scan(d.Statement)
	if tokens.At(to) == "TO" && tokens.At(to+2) == "." {
		return catalog.FullName{Database: sqltext.Unquote(tokens.At(to + 1)), Table: sqltext.Unquote(tokens.At(to + 3))}
	}
	return catalog.FullName{Database: d.Database, Table: ".inner_id." + d.ID}
}
