// Package screen finds the rows that an insert would refuse, and stores nothing.
package screen

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/rows"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// indexColumn numbers the rows that are screened.
var indexColumn = native.Column{Name: "_pinsync_row", Type: column.Parse("Int64")}

// numberedRow is a row's cells, the last of which is its index.
type numberedRow struct {
	index int
	cells []byte
}

// screening is one search, and what it has found.
type screening struct {
	db      *database.DB
	shape   *rows.Shape
	rules   rules
	defects map[int]*event.Defect
}

// Rows returns the defects of batch, by index. It finds the values that do not fit their columns,
// and has the server evaluate over the other rows all that an insert would: computed columns,
// CHECK constraints and materialized views.
func Rows[R any](ctx context.Context, db *database.DB, rowType rows.RowType[R], shape *rows.Shape, batch []R) (map[int]*event.Defect, error) {
	rules, err := readRules(ctx, db, shape.Table)
	if err != nil {
		return nil, err
	}
	s := screening{db: db, shape: shape, rules: rules, defects: map[int]*event.Defect{}}
	byOmitted := map[dimension.ColumnSet][]numberedRow{}
	for i := range batch {
		cells, err := rowType.Encode(nil, shape, &batch[i])
		if defect, misfit := errors.AsType[*event.Defect](err); misfit {
			s.defects[i] = defect
			continue
		}
		if err != nil {
			return nil, err
		}
		cells, _ = indexColumn.Type.AppendInt(cells, int64(i))
		omitted := rowType.Omitted(&batch[i])
		byOmitted[omitted] = append(byOmitted[omitted], numberedRow{i, cells})
	}
	// The server tells all the broken constraints at once, but stops at an expression that fails.
	for omitted, suspects := range byOmitted {
		err := event.Isolate(suspects,
			func(some []numberedRow) error { return s.evaluate(ctx, omitted, some) },
			func(row numberedRow, defect *event.Defect) { s.defects[row.index] = defect })
		if err != nil {
			return nil, err
		}
	}
	return s.defects, nil
}

// evaluate notes the rows that break a constraint. It returns an *event.Defect if an expression
// fails for any row.
func (s *screening) evaluate(ctx context.Context, omitted dimension.ColumnSet, suspects []numberedRow) error {
	block := s.shape.NewBlock(omitted, indexColumn)
	for _, row := range suspects {
		block.Add(row.cells)
	}
	texts, err := s.db.Pool.QueryBlock(ctx, block, func(table string) string {
		return s.rules.violationsSQL(completedSQL(s.shape, omitted, table))
	})
	if err != nil {
		return database.AsDefect(err)
	}
	type violation struct{ row, check int64 }
	violations, err := database.DecodeRows(texts, func(cells *column.Reader, v *violation) error {
		v.row = cells.Int(indexColumn.Type)
		v.check = cells.Int(indexColumn.Type)
		return nil
	})
	if err != nil {
		return err
	}
	for _, v := range violations {
		check := s.rules.checks[v.check]
		s.defects[int(v.row)] = event.Defectf(event.CodeStoreRefused,
			"Constraint %s for table %s.%s is violated. Expression: (%.800s)", check.Name, s.db.Name, s.shape.Table.Name, check.Condition)
	}
	return nil
}

// completedSQL selects the rows of table as an insert would complete them: a column that they
// lack is the expression that would fill it.
func completedSQL(shape *rows.Shape, omitted dimension.ColumnSet, table string) string {
	selected := []string{indexColumn.Name}
	aliases := []string{"0 AS _pinsync_none"} // WITH needs at least one.
	sent := shape.Names()
	for _, c := range shape.Table.Columns {
		i := slices.Index(sent, c.Name)
		var value string
		switch {
		case i >= 0 && !shape.Omits(omitted, i):
			value = sqltext.Quote(c.Name)
		case c.Default == "":
			value = fmt.Sprintf("defaultValueOfTypeName(%s) AS %s", sqltext.Literal(c.Type), sqltext.Quote(c.Name))
		default:
			value = fmt.Sprintf("CAST((%s), %s) AS %s", c.Default, sqltext.Literal(c.Type), sqltext.Quote(c.Name))
		}
		if c.DefaultKind == "ALIAS" { // An insert computes one only for an expression that needs it.
			aliases = append(aliases, value)
		} else {
			selected = append(selected, value)
		}
	}
	return fmt.Sprintf("WITH %s SELECT %s FROM %s", strings.Join(aliases, ", "), strings.Join(selected, ", "), table)
}
