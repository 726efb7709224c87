package ports

import (
	"context"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

// RecordInbox is a Tx whose inbox knows which record each mark is for. Without it,
// each mark is made from the MessageId and the record together.
type RecordInbox interface {
	// MarkedFor is Tx.Marked, with each mark's record.
	MarkedFor(ctx context.Context, marks []handbook.Mark) (handbook.Inbox, error)
	// MarkFor is Tx.Mark, with the id of a record for each mark.
	MarkFor(ctx context.Context, marks []handbook.Mark, recordIDs []int64) error
}

// Overwriter is a Tx that can lower a version, as a rebuild that trusts the log must.
type Overwriter interface {
	// Overwrite is Tx.Update, whatever version is stored.
	Overwrite(ctx context.Context, records []handbook.Record) error
}

// LedgerIndex is a Ledger that can look letters up without reading all of its entries.
type LedgerIndex interface {
	// ResolutionsOf is Ledger.Resolutions for the given letters. It leaves out the unresolved ones.
	ResolutionsOf(ctx context.Context, group string, letters []event.Origin) (map[event.Origin]event.Resolution, error)
}
