package clickhouse

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// rules are what can refuse a table's rows, beside its columns. The server wrote them, so they
// are SQL as they stand.
type rules struct {
	checks []constraint
	// views are the SELECTs of the materialized views, which read from screenedRows.
	views []string
}

type constraint struct{ name, condition string }

const screenedRows = "_pinsync_rows"

var checkPattern = regexp.MustCompile("(?s)^CONSTRAINT (\\w+|`(?:[^`\\\\]|\\\\.)*`) CHECK (.+)$")

func (db *DB) readRules(ctx context.Context, table storedTable) (found rules, err error) {
	itself := "FROM system.tables WHERE " + table.storage.condition()
	// No system table lists constraints. A Distributed table may have its own.
	statements, err := values[string](ctx, db, "SELECT create_table_query "+itself+" OR "+tableName{db.name, table.Table}.condition())
	if err != nil {
		return found, err
	}
	for _, statement := range statements {
		_, elements, _ := strings.Cut(statement, "(")
		for _, element := range splitList(elements) {
			if match := checkPattern.FindStringSubmatch(element); match != nil {
				found.checks = append(found.checks, constraint{name: match[1], condition: match[2]})
			}
		}
	}

	views, err := values[string](ctx, db, `SELECT as_select FROM system.tables
		WHERE (database, name) IN (SELECT arrayJoin(arrayZip(dependencies_database, dependencies_table)) `+itself+`)
			AND engine = 'MaterializedView' AND NOT getSetting('materialized_views_ignore_errors')`)
	source := regexp.MustCompile(fmt.Sprintf("(FROM|JOIN) `?%s`?\\.`?%s`?([ ,)]|$)",
		regexp.QuoteMeta(table.storage.Database), regexp.QuoteMeta(table.storage.Name)))
	for _, view := range views {
		found.views = append(found.views, source.ReplaceAllString(view, "$1 "+screenedRows+"$2"))
	}
	return found, err
}

// violationsSQL selects the index of each row that breaks a constraint, and that of the first
// constraint that it breaks. On the way it evaluates every column of the rows and of the views.
func (r rules) violationsSQL(rows string) string {
	// This is never true, but the server has to compute each column to know.
	const computeAll = "empty(formatRow('RowBinary', *))"
	broken := "-1"
	for i, check := range slices.Backward(r.checks) {
		broken = fmt.Sprintf("if(ifNull((%s), 0), %s, %d)", check.condition, broken, i)
	}
	statement := fmt.Sprintf("WITH %s AS (%s) SELECT %s FROM %[1]s WHERE %[4]s OR %[5]s >= 0",
		screenedRows, rows, cellsOf("tuple("+indexColumn.Name+", toInt64("+broken+"))"), computeAll, broken)
	for _, view := range r.views {
		statement += fmt.Sprintf(" UNION ALL SELECT '' FROM (%s) WHERE %s", view, computeAll)
	}
	return statement
}
