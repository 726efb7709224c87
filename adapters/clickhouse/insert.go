package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"maps"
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
// *event.Defect, as is a violated constraint. An expression that fails is a *ports.Objection.
// A view that fails may leave the rows in the table.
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
	batch = newest(s.shape.Schema.Rule(), batch)
	blocks, err := t.blocks(s.shape, batch)
	if err != nil {
		return err
	}
	for omitted, block := range blocks {
		err := t.db.Pool.Insert(ctx, t.name(), block)
		if err == nil {
			continue
		}
		sent := slices.DeleteFunc(slices.Clone(batch), func(row R) bool { return t.rowType.Omitted(&row) != omitted })
		if len(sent) == 1 || !database.IsTooLarge(err) {
			return t.explain(ctx, s.shape, sent, err)
		}
		for half := range slices.Chunk(sent, (len(sent)+1)/2) {
			if err := t.insert(ctx, half); err != nil {
				return err
			}
		}
	}
	return nil
}

// explain puts in the terms of package ports why the server has refused to insert batch.
func (t *Table[R]) explain(ctx context.Context, sent *rows.Shape, batch []R, err error) error {
	if database.IsBadValue(err) {
		return database.AsObjection(err)
	}
	t.state.Store(nil) // The table may have changed.
	if _, answered := errors.AsType[*native.Exception](err); !answered {
		return err
	}
	s, inspectErr := t.inspect(ctx)
	switch {
	case inspectErr != nil:
		return err
	case !s.shape.Schema.Equal(sent.Schema):
		return fmt.Errorf("%w: %w", ports.ErrColumnsChanged, err)
	case !database.MayBeData(err):
		return err
	}
	// Inserts cannot tell whose fault this is: a broken disk or shard also fails only some rows.
	defects, _ := screen.Rows(ctx, t.db, t.rowType, s.shape, batch) // If it fails, err is retried.
	if len(defects) > 0 {
		return defects[slices.Min(slices.Collect(maps.Keys(defects)))]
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

// Screen implements ports.DimensionStore, by SELECTs that evaluate all that an insert would.
func (t *Table[R]) Screen(ctx context.Context, batch []R) (map[int]*event.Defect, error) {
	s, err := t.inspect(ctx) // A rule that has been dropped must condemn no row.
	if err != nil {
		return nil, t.wrap("screen rows for", err)
	}
	defects, err := screen.Rows(ctx, t.db, t.rowType, s.shape, batch)
	return defects, t.wrap("screen rows for", err)
}
