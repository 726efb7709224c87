package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/rows"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/screen"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// Insert implements ports.DimensionStore. A value that does not fit its column is an
// *event.Defect, as is a violated constraint, or an expression of a column or a materialized
// view that fails for a value. A view that fails may leave the rows in the table.
func (t *Table[R]) Insert(ctx context.Context, batch []R) error {
	if len(batch) == 0 {
		return nil
	}
	return t.wrap("insert into", t.insert(ctx, batch))
}

func (t *Table[R]) insert(ctx context.Context, batch []R) error {
	s, err := t.writable(ctx)
	if err != nil {
		return err
	}
	blocks, err := t.blocks(s.shape, newest(s.shape.Schema.Rule(), batch))
	if err != nil {
		return err
	}
	for _, block := range blocks {
		err := t.db.Pool.Insert(ctx, t.name(), block)
		if database.IsBadValue(err) {
			return database.AsDefect(err)
		}
		if err != nil {
			return t.explain(ctx, s.shape, err)
		}
	}
	return nil
}

// explain returns ports.ErrColumnsChanged if that is why the server has refused an insert.
func (t *Table[R]) explain(ctx context.Context, sent *rows.Shape, err error) error {
	t.state.Store(nil) // The table may have changed.
	if _, answered := errors.AsType[*native.Exception](err); !answered {
		return err
	}
	if s, inspectErr := t.inspect(ctx); inspectErr == nil && !s.shape.Schema.Equal(sent.Schema) {
		return fmt.Errorf("%w: %w", ports.ErrColumnsChanged, err)
	}
	return err
}

// blocks sorts rows by the columns that they leave to the server, as one insert names one set.
func (t *Table[R]) blocks(shape *rows.Shape, batch []R) (map[dimension.ColumnSet]*native.Block, error) {
	blocks := map[dimension.ColumnSet]*native.Block{}
	var buffer []byte
	for i := range batch {
		cells, err := t.rowType.Encode(buffer[:0], shape, &batch[i])
		if err != nil {
			return nil, err
		}
		omitted := t.rowType.Omitted(&batch[i])
		block := blocks[omitted]
		if block == nil {
			block = shape.NewBlock(omitted)
			blocks[omitted] = block
		}
		block.Add(cells)
		buffer = cells
	}
	return blocks, nil
}

// newest returns the row of each entity that a read should find. Left to itself,
// the server would fold a block by UpsertedAt alone.
func newest[R dimension.Row](rule dimension.Rule, batch []R) []R {
	if len(dimension.Fold(batch)) == len(batch) {
		return batch
	}
	lastFirst := slices.Clone(batch)
	slices.Reverse(lastFirst)
	var winners []R
	for _, i := range dimension.FoldBy(rule, lastFirst) {
		winners = append(winners, lastFirst[i])
	}
	return winners
}

// Screen implements ports.DimensionStore. It finds the values that do not fit their columns, and has
// the server evaluate over the other rows all that an insert would: computed columns, CHECK
// constraints and materialized views.
func (t *Table[R]) Screen(ctx context.Context, batch []R) (map[int]*event.Defect, error) {
	s, err := t.inspect(ctx) // A rule that has been dropped must condemn no row.
	if err != nil {
		return nil, t.wrap("screen rows for", err)
	}
	defects, err := screen.Rows(ctx, t.db, t.rowType, s.shape, batch)
	return defects, t.wrap("screen rows for", err)
}
