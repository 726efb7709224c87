package ports

import (
	"context"
	"time"

	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// PositionStore is a DimensionStore that keeps each group's positions beside the rows, so
// that the stream can tell when the table is behind the group's offsets. Without it,
// those offsets are trusted.
type PositionStore interface {
	// Positions returns ErrNotMigrated if there is nowhere to keep them yet. Those
	// saved for a table of the same name that was dropped since read as 0.
	Positions(ctx context.Context, group string) (event.Positions, error)
	// SavePositions sets the given partitions, also to 0 or to a lower offset, and
	// leaves the others. It is called after the rows are stored.
	SavePositions(ctx context.Context, group string, positions event.Positions) error
}

// ReplicatedStore is a PositionStore whose server may lag behind its replicas. Without it,
// rows that the server has yet to fetch count as lost once retention removes their events.
type ReplicatedStore interface {
	// FurthestPositions returns how far any replica has stored, or nil if the table is not
	// replicated. If a replica's rows can never be fetched, its positions no longer count.
	FurthestPositions(ctx context.Context, group string) (event.Positions, error)
}

// RowMapper is a DimensionStore that knows which fields of a row it stores, and in what
// form. Without it, every exported field is compared.
type RowMapper[R dimension.Row] interface {
	// Digest hashes exactly the stored columns, except the time of the Stamp. A row
	// has the same digest before it is inserted and when it is read back.
	Digest(row *R) uint64
	// Restamp sets row's Stamp time to the first one past after that the table can store.
	Restamp(row *R, after time.Time)
}

// ShapedStore is a DimensionStore that learns from its table how a row is stored.
// Without it, the table is assumed to keep a Stamp's time to the nanosecond.
type ShapedStore[R dimension.Row] interface {
	// Prepare returns an error while the table is missing or does not fit. It is cheap
	// once it has succeeded. A stream calls it before it consumes or compares a row.
	Prepare(ctx context.Context) error
	// Round drops the digits of the Stamp's time that the table would drop.
	Round(row *R)
}

// DeclaredStore is the store of a declared dimension, whose columns are read from its table.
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
	// Screen stores nothing, and returns the defects by index. It judges every row, even one that a
	// later row of its entity replaces. It may miss a defect, but never names a row that Insert accepts.
	Screen(ctx context.Context, rows []R) (map[int]*event.Defect, error)
}
