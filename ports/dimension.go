package ports

import (
	"context"

	"github.com/pin-chessboard/pinsync/domain/dimension"
)

// DimensionStore is a table that keeps the latest row of each entity. Reads
// return, whole, the row with the greatest Stamp and, among equals, the one
// inserted last, so that a repair shows at once.
type DimensionStore[R dimension.Row] interface {
	// Insert returns nil only when rows are stored. It returns an *event.Defect
	// if the table refuses any of them for its data. Inserting a row again, or no
	// rows, is harmless.
	Insert(ctx context.Context, rows []R) error

	// Latest returns one row for each of the distinct keys that exists, in any order.
	Latest(ctx context.Context, keys ...dimension.Key) ([]R, error)

	// Scan gives the row of every entity to page, some at a time.
	Scan(ctx context.Context, page func([]R) error) error

	// Count returns the number of entities.
	Count(ctx context.Context) (int64, error)

	// Ping cheaply checks that the table can be reached.
	Ping(ctx context.Context) error

	Ledger
}
