package clickhouse

import (
	"context"
	"slices"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// Insert implements ports.DimensionStore. A value that does not fit its column is an
// *event.Defect, as is a violated constraint.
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
	for omitted, block := range blocks {
		switch err := t.db.pool.Insert(ctx, t.name(), block); {
		case hasCode(err, codeDivisionByZero, codeDecimalOverflow), omitted != 0 && hasCode(err, badValueCodes...):
			return event.Defectf(event.CodeStoreRefused, "a column's expression failed: %v", err)
		case err != nil:
			t.checked.Store(false) // The table may have changed.
			return err
		}
	}
	return nil
}

// blocks sorts rows by the columns that they leave to the server, as one insert names one set.
func (t *Table[R]) blocks(s *shape, rows []R) (map[dimension.ColumnSet]*native.Block, error) {
	blocks := map[dimension.ColumnSet]*native.Block{}
	var buffer []byte
	for i := range rows {
		cells, omitted, err := t.rows.encode(buffer[:0], s, &rows[i])
		if err != nil {
			return nil, err
		}
		block := blocks[omitted]
		if block == nil {
			columns := slices.Clone(s.columns)
			for i := range columns {
				columns[i].Omit = s.omits(omitted, i)
			}
			block = native.NewBlock(columns)
			blocks[omitted] = block
		}
		block.Add(cells)
		buffer = cells
	}
	return blocks, nil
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
