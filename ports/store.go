package ports

import (
	"context"

	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// Store is what the replica and a dimension have in common. Both keep the positions and
// the ledger beside their rows, so that all three are backed up and restored together.
type Store interface {
	// Migrate creates or upgrades the store's tables. It is safe to repeat, also from several hosts at once.
	Migrate(ctx context.Context) error

	// CheckShape returns an error while the store cannot be reached, is not migrated
	// (ErrNotMigrated), or has a table that would not be written correctly. It only reads. A
	// stream neither consumes nor runs a command while it fails, and asks every few seconds.
	CheckShape(ctx context.Context) error

	// Warnings returns what an operator should mend, though the store works. Call it once
	// CheckShape has passed.
	Warnings(ctx context.Context) ([]Warning, error)

	// Positions returns the next offset to read in each of the group's partitions. Those
	// saved for a table of the same name that was dropped since read as 0.
	Positions(ctx context.Context, group string) (event.Positions, error)

	// FurthestPositions is Positions, but also covers rows that another replica holds and
	// the server in use has yet to fetch. Without such replicas the two are equal.
	FurthestPositions(ctx context.Context, group string) (event.Positions, error)

	// SavePositions sets the given partitions, also to 0 or to a lower offset, and
	// leaves the others. It is called after the rows are stored.
	SavePositions(ctx context.Context, group string, positions event.Positions) error

	// Describe says what the store adds to its stream's definition. It works also while the store is not
	// migrated or does not fit, as long as its database exists. Its result never changes.
	Describe(ctx context.Context) (Description, error)

	Ledger
	Registry
}

// Description is what a store knows of itself.
type Description struct {
	// Place tells it from others on its server, as "database.schema" or "database.table" does.
	Place string
	// Definition has the replica's project table, or a dimension's table and kind of rows.
	Definition definition.Definition
}

// Registry keeps the definitions of the streams that write to one schema or database.
type Registry interface {
	// Definitions returns every record, or ErrNotMigrated.
	Definitions(ctx context.Context) (definition.Records, error)

	// Define stores next if its section's record has the revision before, or there is none and next is
	// the first. Of several at once only one is stored. Definitions then shows whichever that was.
	Define(ctx context.Context, next definition.Record) error
}

// Warning is something to mend in a store.
type Warning struct {
	// Name is the message of its log line, such as "missing-index".
	Name string
	// Text gives the cause and the cure.
	Text string
}

// Ledger keeps each group's ledger entries. They come back in any order. Groups and topics
// may be any text.
type Ledger interface {
	// Entries returns every entry of kind.
	Entries(ctx context.Context, group string, kind ledger.Kind) ([]ledger.Entry, error)

	// EntriesIn returns the entries of kinds that lie in any of ranges, which may be
	// many and do not overlap. It does not read the others.
	EntriesIn(ctx context.Context, group string, ranges []ledger.Range, kinds ...ledger.Kind) ([]ledger.Entry, error)

	// Extents narrows each of ranges, one to a partition, to its first and last entry of kinds. It
	// leaves out those that have none, and returns no entry however many there are.
	Extents(ctx context.Context, group string, ranges []ledger.Range, kinds ...ledger.Kind) ([]ledger.Range, error)

	// Forget removes the entries with some thousand keys at most. A key that has none is ignored.
	Forget(ctx context.Context, group string, keys []ledger.Key) error

	// Record stores some thousand entries at most, or none. Each replaces the stored one
	// with its key. Two that share a key are equal.
	Record(ctx context.Context, group string, entries []ledger.Entry) error
}
