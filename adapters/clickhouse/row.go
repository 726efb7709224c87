package clickhouse

import (
	"context"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/rows"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

// Omitted implements ports.DimensionStore.
func (t *Table[R]) Omitted(row *R) dimension.ColumnSet { return t.rowType.Omitted(row) }

// Digest implements ports.DimensionStore. It hashes a row's cells, so what a column rounds or pads
// does not count. Until the table has been read, it takes each column to be as wide as its field.
func (t *Table[R]) Digest(row *R, omitted dimension.ColumnSet) uint64 {
	return rows.Digest(t.rowType, t.shape.Load(), row, omitted)
}

// Fields implements ports.DimensionStore.
func (t *Table[R]) Fields(row *R, omitted dimension.ColumnSet) []audit.Field {
	return rows.Fields(t.rowType, t.shape.Load(), row, omitted)
}

// SetTime implements ports.DimensionStore.
func (t *Table[R]) SetTime(row *R, at time.Time) { *t.rowType.StampTime(row) = at }

// AsStored implements ports.DimensionStore. It does no I/O unless a column has JSON in it.
func (t *Table[R]) AsStored(ctx context.Context, batch []*R) error {
	_, err := t.rowType.AsStored(ctx, batch) // A value that the table refuses is in no stored row.
	return t.wrap("compare rows with", err)
}
