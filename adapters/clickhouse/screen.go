package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// indexColumn numbers the rows that are screened.
var indexColumn = native.Column{Name: "_pinsync_row", Type: parseType("Int64")}

// Screen implements ports.Screener. It finds the values that do not fit their columns, and
// has the server evaluate the table's CHECK constraints over all the other rows at once.
func (t *Table[R]) Screen(ctx context.Context, rows []R) (map[int]*event.Defect, error) {
	defects, err := t.screen(ctx, rows)
	return defects, t.wrap("screen rows for", err)
}

func (t *Table[R]) screen(ctx context.Context, rows []R) (map[int]*event.Defect, error) {
	// Both are read anew, as a rule that has been dropped must condemn no row.
	s, err := t.readShape(ctx)
	if err != nil {
		return nil, err
	}
	checks, err := t.db.constraints(ctx, t.spec.Name)
	if err != nil {
		return nil, err
	}

	defects, blocks := map[int]*event.Defect{}, blockSet{}
	columns := append(slices.Clone(s.columns), indexColumn)
	var buffer []byte
	for i := range rows {
		cells, omitted, err := t.rows.encode(buffer[:0], s, &rows[i])
		if defect, misfit := errors.AsType[*event.Defect](err); misfit {
			defects[i] = defect
			continue
		} else if err != nil {
			return nil, err
		}
		buffer, _ = indexColumn.Type.AppendInt(cells, int64(i))
		blocks.add(s, columns, omitted, buffer)
	}
	if len(checks) == 0 {
		return defects, nil
	}

	type violation struct{ row, check int64 }
	for omitted, block := range blocks {
		texts, err := t.db.pool.QueryBlock(ctx, block, func(table string) string { return violationsSQL(s, omitted, checks, table) })
		if err != nil {
			return nil, err
		}
		violations, err := decodeRows(texts, func(cells *column.Reader, v *violation) error {
			v.row, v.check = cells.Int(indexColumn.Type), cells.Int(indexColumn.Type)
			return nil
		})
		if err != nil {
			return nil, err
		}
		for _, v := range violations {
			check := checks[v.check]
			reason := fmt.Sprintf("Constraint %s for table %s.%s is violated. Expression: (%.800s)", check.name, t.db.name, t.spec.Name, check.condition)
			defects[int(v.row)] = &event.Defect{Code: event.CodeStoreRefused, Reason: reason}
		}
	}
	return defects, nil
}

// violationsSQL selects each row of table that breaks a constraint, with the first that it
// breaks. A column that the rows lack stands for the expression that would fill it.
func violationsSQL(s *shape, omitted dimension.ColumnSet, checks []constraint, table string) string {
	var aliases, cases []string
	for _, c := range s.stored.columns {
		i := slices.IndexFunc(s.columns, func(sent native.Column) bool { return sent.Name == c.Name })
		switch {
		case i >= 0 && !s.omits(omitted, i):
		case c.Default == "":
			aliases = append(aliases, fmt.Sprintf("defaultValueOfTypeName(%s) AS %s", stringLiteral(c.Type), quote(c.Name)))
		default:
			aliases = append(aliases, fmt.Sprintf("CAST((%s), %s) AS %s", c.Default, stringLiteral(c.Type), quote(c.Name)))
		}
	}
	for i, check := range checks {
		cases = append(cases, fmt.Sprintf("NOT ifNull((%s), 0), %d", check.condition, i))
	}
	aliases = append(aliases, "toInt64(multiIf("+strings.Join(cases, ", ")+", -1)) AS _pinsync_check")
	return fmt.Sprintf("WITH %s SELECT %s FROM %s WHERE _pinsync_check >= 0",
		strings.Join(aliases, ", "), cellsOf("tuple("+indexColumn.Name+", _pinsync_check)"), table)
}
