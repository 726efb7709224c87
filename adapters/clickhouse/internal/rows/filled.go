package rows

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
	"github.com/pin-chessboard/pinsync/domain/column"
)

// FilledColumns returns, sorted, the table's columns in which some row differs from a constant
// default. It also looks at those that the row type lacks.
func FilledColumns(ctx context.Context, db *database.DB, s *Shape) ([]string, error) {
	var probes []string
	for _, c := range s.Table.Columns {
		if !c.Writable() || s.Schema.Roles().Has(c.Name) {
			continue
		}
		constant, err := hasConstantDefault(ctx, db, s.Table, c)
		if err != nil {
			return nil, err
		}
		if !constant {
			continue
		}
		// The server runs such subqueries one after the other, and ends each at its first row.
		probes = append(probes, fmt.Sprintf("(SELECT groupArray(%s) FROM (SELECT 1 FROM %s WHERE %s LIMIT 1))",
			sqltext.Text(c.Name), db.Qualify(s.Table.Name), differsSQL(c)))
	}
	if len(probes) == 0 {
		return nil, nil
	}
	filled, err := db.Pool.Query(ctx, "SELECT arrayJoin(arrayConcat("+strings.Join(probes, ", ")+"))")
	slices.Sort(filled)
	return filled, err
}

// differsSQL holds for a row that has another value in c than its constant default.
func differsSQL(c catalog.Column) string {
	value := sqltext.Quote(c.Name)
	empty := "defaultValueOfArgumentType(" + value + ")"
	if c.DefaultKind != "" {
		empty = defaultSQL(c)
	}
	if t := column.Parse(c.Type); t == nil || t.Has(column.JSON) || t.Has(column.Tuple) { // Some types have no comparison, but all have bytes.
		return sqltext.Cells(CellSQL(value, t)) + " != " + sqltext.Cells(CellSQL(empty, t))
	}
	// Within an array, NULL equals NULL and NaN equals NaN.
	return "[" + value + "] != [" + empty + "]"
}
