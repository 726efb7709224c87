package clickhouse

import (
	"time"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/rows"
)

// Digest implements ports.RowMapper. It hashes a row's cells, so what a column rounds or pads
// does not count. Until the table has been read, it takes each column to be as wide as its field.
func (t *Table[R]) Digest(row *R) uint64 { return rows.Digest(t.rowType, t.shape.Load(), row) }

// Restamp implements ports.RowMapper.
func (t *Table[R]) Restamp(row *R, after time.Time) {
	tick := t.shape.Load().Schema.Time.Tick()
	*t.rowType.StampTime(row) = after.Truncate(tick).Add(tick).UTC()
}

// Round implements ports.ShapedStore.
func (t *Table[R]) Round(row *R) {
	if tick := t.shape.Load().Schema.Time.Tick(); tick > time.Nanosecond {
		at := t.rowType.StampTime(row)
		*at = at.Truncate(tick)
	}
}
