// Package screen finds the rows that an insert would refuse, and stores nothing.
package screen

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/rows"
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

// screening is the search among the rows that omit the same columns.
type screening struct {
	db      *database.DB
	shape   *rows.Shape
	omitted dimension.ColumnSet
	// suspects are the rows that no rule has refused.
	suspects []numberedRow
	defects  map[int]*event.Defect
}

// Rows returns the defects of batch, by index. It finds the values that do not fit their columns,
// and has the server evaluate over the other rows all that an insert would: computed columns,
// keys, constraints, and materialized views with the tables that they write to. It returns a
// *ports.Objection if one of these fails through no fault of the rows.
func Rows[R any](ctx context.Context, db *database.DB, rowType rows.RowType[R], shape *rows.Shape, batch []R) (map[int]*event.Defect, error) {
	table, err := readTarget(ctx, db, shape.Table, 0)
	if err != nil {
		return nil, err
	}
	toParse := make([]*R, len(batch))
	for i := range batch {
		toParse[i] = &batch[i]
	}
	defects, err := rowType.AsStored(ctx, toParse)
	if err != nil {
		return nil, err
	}
	byOmitted := map[dimension.ColumnSet][]numberedRow{}
	for i := range batch {
		if defects[i] != nil {
			continue
		}
		cells, err := rowType.Encode(nil, shape, &batch[i])
		if defect, misfit := errors.AsType[*event.Defect](err); misfit {
			defects[i] = defect
			continue
		}
		if err != nil {
			return nil, err
		}
		cells, _ = indexColumn.Type.AppendInt(cells, int64(i))
		omitted := rowType.Omitted(&batch[i])
		byOmitted[omitted] = append(byOmitted[omitted], numberedRow{i, cells})
	}
	for omitted, suspects := range byOmitted {
		s := screening{db: db, shape: shape, omitted: omitted, suspects: suspects, defects: defects}
		if err := s.run(ctx, rulesOf(table, s.sent())); err != nil {
			return nil, err
		}
	}
	return defects, nil
}

func (s *screening) run(ctx context.Context, all rules) error {
	if err := s.search(ctx, all.own, func(row numberedRow) error { return s.confirmOwn(ctx, all.own, row) }); err != nil {
		return err
	}
	for _, r := range all.outside {
		if err := s.search(ctx, []rule{r}, func(row numberedRow) error { return s.confirmOutside(ctx, r, row) }); err != nil {
			return err
		}
	}
	return nil
}

// search finds the rows that some rules refuse. The server tells all the broken checks at once,
// but stops at an expression that fails.
func (s *screening) search(ctx context.Context, rules []rule, confirm func(numberedRow) error) error {
	var doubts event.Doubts
	try := func(some []numberedRow) error {
		err := s.evaluate(ctx, rules, some)
		raised := database.AsObjection(err)
		switch {
		case len(some) > 1 && database.IsTooLarge(err):
			return &event.Defect{} // Isolate halves them, and blames only a single row.
		case raised == nil:
			return err
		case len(some) > 1:
			return raised.Defect()
		}
		if err := doubts.Raise(raised.Rule, func() error { return unconfirmed(raised, confirm(some[0])) }); err != nil {
			return err
		}
		return raised.Defect()
	}
	err := event.Isolate(s.suspects, try, func(row numberedRow, defect *event.Defect) { s.defects[row.index] = defect })
	if err != nil {
		return err
	}
	if err := doubts.Resolve(); err != nil {
		return err
	}
	s.suspects = slices.DeleteFunc(s.suspects, s.refused)
	return nil
}

func (s *screening) refused(row numberedRow) bool { return s.defects[row.index] != nil }

// evaluate notes the rows that break a check. Only the first of rules may have checks.
func (s *screening) evaluate(ctx context.Context, rules []rule, suspects []numberedRow) error {
	texts, err := s.query(ctx, sample{rows: suspects}, violationsSQL(rules))
	if err != nil {
		return err
	}
	type broken struct{ row, check int64 }
	found, err := database.DecodeRows(texts, func(cells *column.Reader, b *broken) error {
		b.row = cells.Int(indexColumn.Type)
		b.check = cells.Int(indexColumn.Type)
		return nil
	})
	table := catalog.FullName{Database: s.db.Name, Table: s.shape.Table.Name}
	for _, b := range found {
		s.defects[int(b.row)] = event.Defectf(event.CodeStoreRefused, "%s", violation(table, rules[0].checks[b.check]))
	}
	return err
}

func violationsSQL(rules []rule) string {
	selects := make([]string, len(rules))
	for i, r := range rules {
		selects[i] = r.violationsSQL()
	}
	return strings.Join(selects, " UNION ALL ")
}

// query runs a statement that reads screenedRows.
func (s *screening) query(ctx context.Context, data sample, statement string) ([]string, error) {
	block := s.shape.NewBlock(s.omitted, indexColumn)
	for _, row := range data.rows {
		block.Add(row.cells)
	}
	return s.db.Pool.QueryBlock(ctx, block, func(table string) string {
		return fmt.Sprintf("WITH %s AS (%s) %s", screenedRows, data.selectSQL(table), statement)
	})
}

// sent returns the columns that are not left to the server.
func (s *screening) sent() []string {
	var names []string
	for i, name := range s.shape.Names() {
		if !s.shape.Omits(s.omitted, i) {
			names = append(names, name)
		}
	}
	return names
}
