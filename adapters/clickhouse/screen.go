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
var indexColumn = native.Column{Name: "_pinsync_row", Type: column.Parse("Int64")}

// Screen implements ports.Screener. It finds the values that do not fit their columns, and has
// the server evaluate over the other rows all that an insert would: computed columns, CHECK
// constraints and materialized views.
func (t *Table[R]) Screen(ctx context.Context, rows []R) (map[int]*event.Defect, error) {
	defects, err := t.screen(ctx, rows)
	return defects, t.wrap("screen rows for", err)
}

// numberedRow is a row's cells, and then its index.
type numberedRow struct {
	index int
	cells []byte
}

func (t *Table[R]) screen(ctx context.Context, rows []R) (map[int]*event.Defect, error) {
	// Both are read anew, as a rule that has been dropped must condemn no row.
	s, err := t.readShape(ctx)
	if err != nil {
		return nil, err
	}
	rules, err := t.db.readRules(ctx, s.stored)
	if err != nil {
		return nil, err
	}

	defects, byOmitted := map[int]*event.Defect{}, map[dimension.ColumnSet][]numberedRow{}
	for i := range rows {
		cells, omitted, err := t.rows.encode(nil, s, &rows[i])
		if defect, misfit := errors.AsType[*event.Defect](err); misfit {
			defects[i] = defect
			continue
		} else if err != nil {
			return nil, err
		}
		cells, _ = indexColumn.Type.AppendInt(cells, int64(i))
		byOmitted[omitted] = append(byOmitted[omitted], numberedRow{i, cells})
	}
	// The server tells all the broken constraints at once, but stops at an expression that fails.
	for omitted, suspects := range byOmitted {
		err := event.Isolate(suspects,
			func(some []numberedRow) error { return t.evaluate(ctx, s, rules, omitted, some, defects) },
			func(row numberedRow, defect *event.Defect) { defects[row.index] = defect })
		if err != nil {
			return nil, err
		}
	}
	return defects, nil
}

// evaluate adds to defects the rows that break a constraint. It returns an *event.Defect if an
// expression fails for any row.
func (t *Table[R]) evaluate(
	ctx context.Context, s *shape, rules rules, omitted dimension.ColumnSet, rows []numberedRow, defects map[int]*event.Defect,
) error {
	blocks, columns := blockSet{}, append(slices.Clone(s.columns), indexColumn)
	for _, row := range rows {
		blocks.add(s, columns, omitted, row.cells)
	}
	texts, err := t.db.pool.QueryBlock(ctx, blocks[omitted], func(table string) string {
		return rules.violationsSQL(completedSQL(s, omitted, table))
	})
	if err != nil {
		return asDefect(err)
	}
	type violation struct{ row, check int64 }
	violations, err := decodeRows(texts, func(cells *column.Reader, v *violation) error {
		v.row, v.check = cells.Int(indexColumn.Type), cells.Int(indexColumn.Type)
		return nil
	})
	for _, v := range violations {
		check := rules.checks[v.check]
		defects[int(v.row)] = event.Defectf(event.CodeStoreRefused,
			"Constraint %s for table %s.%s is violated. Expression: (%.800s)", check.name, t.db.name, t.spec.Name, check.condition)
	}
	return err
}

// completedSQL selects the rows of table as an insert would complete them: a column that they
// lack is the expression that would fill it.
func completedSQL(s *shape, omitted dimension.ColumnSet, table string) string {
	selected := []string{indexColumn.Name}
	var aliases []string
	for _, c := range s.stored.columns {
		i := slices.IndexFunc(s.columns, func(sent native.Column) bool { return sent.Name == c.Name })
		value := quote(c.Name)
		switch {
		case i >= 0 && !s.omits(omitted, i):
		case c.Default == "":
			value = fmt.Sprintf("defaultValueOfTypeName(%s) AS %s", stringLiteral(c.Type), value)
		default:
			value = fmt.Sprintf("CAST((%s), %s) AS %s", c.Default, stringLiteral(c.Type), value)
		}
		if c.DefaultKind == "ALIAS" { // An insert computes one only for an expression that needs it.
			aliases = append(aliases, value)
		} else {
			selected = append(selected, value)
		}
	}
	return fmt.Sprintf("WITH %s SELECT %s FROM %s", strings.Join(append(aliases, "0 AS _pinsync_none"), ", "), strings.Join(selected, ", "), table)
}
