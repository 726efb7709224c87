package clickhouse

import (
	"context"
	"slices"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

// Insert implements ports.DimensionStore. A value that does not fit its column is an
// *event.Defect, as is a violated constraint, or an expression of a column or a materialized
// view that fails for a value. A view that fails may leave the rows in the table.
func (t *Table[R]) Insert(ctx context.Context, rows []R) error {
	if len(rows) == 0 {
		return nil
	}
	return t.wrap("insert into", t.insert(ctx, rows))
}

func (t *Table[R]) insert(ctx context.Context, rows []R) error {
	s, err := t.writable(ctx)
	if err != nil {
		return err
	}
	blocks, err := t.blocks(s, newest(rows))
	if err != nil {
		return err
	}
	for _, block := range blocks {
		switch err := t.db.pool.Insert(ctx, t.name(), block); {
		case hasCode(err, badValueCodes...):
			return asDefect(err)
		case err != nil:
			t.checked.Store(false) // The table may have changed.
			return err
		}
	}
	return nil
}

func (t *Table[R]) blocks(s *shape, rows []R) (blockSet, error) {
	blocks := blockSet{}
	var buffer []byte
	for i := range rows {
		cells, omitted, err := t.rows.encode(buffer[:0], s, &rows[i])
		if err != nil {
			return nil, err
		}
		blocks.add(s, s.columns, omitted, cells)
		buffer = cells
	}
	return blocks, nil
}

// blockSet sorts rows by the columns that they leave to the server, as one insert names one set.
type blockSet map[dimension.ColumnSet]*native.Block

// add takes a cell for each of columns, which begin with those of s.
func (b blockSet) add(s *shape, columns []native.Column, omitted dimension.ColumnSet, cells []byte) {
	block := b[omitted]
	if block == nil {
		columns = slices.Clone(columns)
		for i := range s.columns {
			columns[i].Omit = s.omits(omitted, i)
		}
		block = native.NewBlock(columns)
		b[omitted] = block
	}
	block.Add(cells)
}

// newest returns the row of each entity that a read should find. Left to itself,
// the server would fold a block by UpsertedAt alone.
func newest[R dimension.Row](rows []R) []R {
	if len(dimension.Fold(rows)) == len(rows) {
		return rows
	}
	lastFirst := slices.Clone(rows)
	slices.Reverse(lastFirst)
	var winners []R
	for _, i := range dimension.Fold(lastFirst) {
		winners = append(winners, lastFirst[i])
	}
	return winners
}
