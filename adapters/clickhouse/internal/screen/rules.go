package screen

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
)

// rules are what can refuse a table's rows, beside its columns. The server wrote them, so they
// are SQL as they stand.
type rules struct {
	checks []catalog.Check
	// views are the SELECTs of the materialized views, which read from screenedRows.
	views []string
}

const screenedRows = "_pinsync_rows"

func readRules(ctx context.Context, db *database.DB, table catalog.Table) (rules, error) {
	found := rules{checks: table.Checks}
	itself := "FROM system.tables WHERE " + table.Storage.Condition("name")
	views, err := database.Values[string](ctx, db, `SELECT as_select FROM system.tables
		WHERE (database, name) IN (SELECT arrayJoin(arrayZip(dependencies_database, dependencies_table)) `+itself+`)
			AND engine = 'MaterializedView' AND NOT getSetting('materialized_views_ignore_errors')`)
	source := regexp.MustCompile(fmt.Sprintf("(FROM|JOIN) `?%s`?\\.`?%s`?([ ,)]|$)",
		regexp.QuoteMeta(table.Storage.Database), regexp.QuoteMeta(table.Storage.Table)))
	for _, view := range views {
		found.views = append(found.views, source.ReplaceAllString(view, "$1 "+screenedRows+"$2"))
	}
	return found, err
}

// violationsSQL selects the index of each row that breaks a constraint, and that of the first
// constraint that it breaks. On the way it evaluates every column of the rows and of the views.
func (r rules) violationsSQL(selectRows string) string {
	// This is never true, but the server has to compute each column to know.
	const computeAll = "empty(formatRow('RowBinary', *))"
	broken := "-1"
	for i, check := range slices.Backward(r.checks) {
		broken = fmt.Sprintf("if(ifNull((%s), 0), %s, %d)", check.Condition, broken, i)
	}
	statement := fmt.Sprintf("WITH %s AS (%s) SELECT %s FROM %[1]s WHERE %[4]s OR %[5]s >= 0",
		screenedRows, selectRows, sqltext.Cells("tuple("+indexColumn.Name+", toInt64("+broken+"))"), computeAll, broken)
	for _, view := range r.views {
		statement += fmt.Sprintf(" UNION ALL SELECT '' FROM (%s) WHERE %s", view, computeAll)
	}
	return statement
}
