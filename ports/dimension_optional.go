package ports

import (
	"context"
	"time"

	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// PositionStore is a DimensionStore that keeps how far each group has come, so that
// the stream can tell when the table lacks what the group has passed. Without it,
// the group's offsets are trusted.
type PositionStore interface {
	// Positions returns ErrNotMigrated if there is nowhere to keep them yet. Those
	// saved for a table of the same name that was dropped since read as 0.
	Positions(ctx context.Context, group string) (event.Positions, error)
	// SavePositions sets the given partitions, also to 0 or to a lower offset, and
	// leaves the others. It is called after the rows are stored.
	SavePositions(ctx context.Context, group string, positions event.Positions) error
}

// RowMapper is a DimensionStore that knows better than reflection what it stores of
// a row. Without it, every exported field counts.
type RowMapper[R dimension.Row] interface {
	// Digest hashes exactly the stored columns, but for the time of the Stamp. A row
	// has the same digest before it is inserted and when it is read back.
	Digest(row *R) uint64
	// Restamp gives row the earliest Stamp time that the table holds as later than after.
	Restamp(row *R, after time.Time)
}

// ShapedStore is a DimensionStore that learns from its table how a row is stored.
// Without it, a Stamp is taken to be stored whole.
type ShapedStore[R dimension.Row] interface {
	// Prepare returns an error while the table is missing or does not fit. It is cheap
	// once it has succeeded. A stream calls it before it consumes or compares a row.
	Prepare(ctx context.Context) error
	// Round drops the digits of the Stamp's time that the table would drop.
	Round(row *R)
}

// DeclaredStore is the store of a dimension that its table declares.
type DeclaredStore interface {
	DimensionStore[dimension.Record]
	RowMapper[dimension.Record]
	// Schema reads the table's columns, or says why it cannot. Once it has succeeded, it
	// returns the same Schema for good.
	Schema(ctx context.Context) (*dimension.Schema, error)
}

// DeclaredDecoder returns the decoder of a table's records, or says why there is none.
type DeclaredDecoder func(schema *dimension.Schema) (DimensionDecoder[dimension.Record], error)

// Screener is a DimensionStore that can tell in one pass which rows it would refuse. It is
// asked after a refused Insert. Without it, the rows are found by smaller inserts.
type Screener[R dimension.Row] interface {
	// Screen stores nothing, and returns the defects by index. It judges each row alone, also
	// among several of one entity. It may miss a row, but never names one that Insert would take.
	Screen(ctx context.Context, rows []R) (map[int]*event.Defect, error)
}
