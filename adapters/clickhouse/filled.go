package clickhouse

import (
	"context"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/replica"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/rows"
)

// FilledColumns implements ports.DimensionStore. It needs no migration of a table that exists,
// and reads each column only as far as its first value.
func (t *Table[R]) FilledColumns(ctx context.Context) ([]string, error) {
	filled, err := t.filledColumns(ctx)
	return filled, t.wrap("find the filled columns of", err)
}

func (t *Table[R]) filledColumns(ctx context.Context) ([]string, error) {
	found, err := catalog.Describe(ctx, t.db, t.spec.Name)
	if err != nil {
		return nil, err
	}
	stored := found[t.spec.Name]
	if !stored.Exists() {
		return nil, catalog.WhyMissing(ctx, t.db, t.spec.Name)
	}
	shape, err := t.bind(ctx, stored)
	if err != nil {
		return nil, err
	}
	var filled []string
	err = replica.Of(stored).OnCurrent(ctx, t.db, func(db *database.DB) (err error) {
		filled, err = rows.FilledColumns(ctx, db, shape)
		return err
	})
	return filled, err
}

// Fills implements ports.DimensionStore.
func (t *Table[R]) Fills(row *R) []string {
	return t.rowType.Fills(t.rowType.ShapeOf(t.shape.Load(), row), row)
}
