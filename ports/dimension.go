package ports

import (
	"context"
	"time"

	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// DimensionStore is a table that keeps the latest row of each entity. Reads
// return, whole, the row that ranks highest by its Schema's Rule and, among equals,
// the one inserted last, so that a repair shows at once.
type DimensionStore[R dimension.Row] interface {
	Store

	// Schema describes the table, or says why it cannot. It needs no migration of a table that
	// someone else made, and does no I/O once it or CheckShape has succeeded. It returns the same
	// Schema until CheckShape, or another call, finds that the columns have changed. Its Columns
	// are those of a dimension.Record, or those that were added to the developers' table.
	Schema(ctx context.Context) (*dimension.Schema, error)

	// Insert returns nil only when rows are stored, in pieces if they are too many for the table.
	// It returns an *event.Defect if the table refuses any of them for its data, and an *Objection
	// if that may be so. Inserting a row again, or no rows, is harmless. Like Screen, it returns
	// ErrColumnsChanged for a row of an earlier Schema.
	Insert(ctx context.Context, rows []R) error

	// Screen tells in one pass which rows Insert would refuse, by index, and stores nothing. It
	// judges every row, even one that a later row of its entity replaces. It may miss a
	// defect, but never names a row that Insert accepts. It returns an *Objection if the table
	// refuses rows through no fault of theirs, and any other error if it cannot tell.
	Screen(ctx context.Context, rows []R) (map[int]*event.Defect, error)

	// Latest returns one row for each of the distinct keys that exists, in any order.
	Latest(ctx context.Context, keys ...dimension.Key) ([]R, error)

	// Stamps is Latest without the rows' content, for some ten thousand keys at a time.
	Stamps(ctx context.Context, keys []dimension.Key) (dimension.Stamps, error)

	// LatestTime returns the greatest time of any row's Stamp, or zero if there is no row.
	LatestTime(ctx context.Context) (time.Time, error)

	// Scan gives the row of every entity in shard to page, some at a time.
	Scan(ctx context.Context, shard dimension.Shard, page func([]R) error) error

	// Count returns the number of entities.
	Count(ctx context.Context) (int64, error)

	// FilledColumns returns the columns, other than the key and the Stamp's, in which some stored row has
	// another value than an insert that left them out would give. It leaves out those whose DEFAULT
	// is computed, and those that cannot be written.
	FilledColumns(ctx context.Context) ([]string, error)

	// Fills returns the columns to which a decoded row gives a value of its own. For a
	// dimension.Record that is one other than the column's default, and for a struct one other than zero.
	Fills(row *R) []string

	// Omitted returns the columns that a decoded row leaves to defaults which only the
	// table can compute. For a row that was read back it returns none.
	Omitted(row *R) dimension.ColumnSet

	// AsStored prepares decoded rows for Digest. It replaces each row that has a value which only the
	// table can parse, such as JSON, by a copy that has it as a read would. Insert the original.
	AsStored(ctx context.Context, rows []*R) error

	// Digest hashes exactly the stored columns, except the time of the Stamp. Of a column
	// in omitted it hashes only that it holds its default, if it does. So given the Omitted of a
	// decoded row, that row and the one that is read back have the same digest.
	Digest(row *R, omitted dimension.ColumnSet) uint64

	// Fields returns what Digest hashes, but not the key and the version. A column of which Digest
	// hashes only that it holds its default has an empty Value.
	Fields(row *R, omitted dimension.ColumnSet) []audit.Field

	// SetTime sets the time of row's Stamp.
	SetTime(row *R, at time.Time)
}
