package ports

import (
	"context"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

// ReplicaStore holds the handbook replica, with its inbox and positions.
type ReplicaStore interface {
	// Atomically runs fn in a transaction, which commits if fn returns nil and
	// otherwise rolls back. Each statement sees what others have committed.
	Atomically(ctx context.Context, fn func(context.Context, Tx) error) error

	// View runs fn on one consistent snapshot. It must neither write nor lock.
	View(ctx context.Context, fn func(context.Context, Tx) error) error

	// Records returns the records of kind that exist among ids, in id order.
	Records(ctx context.Context, kind handbook.Kind, ids ...int64) ([]handbook.Record, error)

	// Scan gives every record of kind to page, some at a time, in id order.
	Scan(ctx context.Context, kind handbook.Kind, page func([]handbook.Record) error) error

	Count(ctx context.Context, kind handbook.Kind) (int64, error)

	// Positions returns the next offset to read in each of the group's partitions.
	Positions(ctx context.Context, group string) (event.Positions, error)

	// ExpireMarks deletes up to limit marks older than age, and says how many.
	ExpireMarks(ctx context.Context, age time.Duration, limit int) (int, error)

	Ledger
}

// Tx is one transaction of a ReplicaStore. Keys may come in any order and
// repeat; results are in key order and leave out what does not exist.
type Tx interface {
	// Read returns records without locking them.
	Read(ctx context.Context, keys []handbook.Key) ([]handbook.Record, error)
	// Share returns records, which then cannot change until the transaction ends.
	Share(ctx context.Context, keys []handbook.Key) ([]handbook.Record, error)
	// Lock locks records for writing, in key order.
	Lock(ctx context.Context, keys []handbook.Key) ([]handbook.Head, error)
	// Insert adds records, given in key order. One that exists is an ErrConflict.
	Insert(ctx context.Context, records []handbook.Record) error
	// Update overwrites locked records, given in key order. One that is missing
	// or stored with a higher version is an ErrConflict.
	Update(ctx context.Context, records []handbook.Record) error

	// Marked returns those of marks that are in the inbox.
	Marked(ctx context.Context, marks []handbook.Mark) ([]handbook.Mark, error)
	// Mark adds marks to the inbox. One that is there is an ErrConflict.
	Mark(ctx context.Context, marks []handbook.Mark) error

	// LockPositions locks and returns the group's positions in partitions.
	LockPositions(ctx context.Context, group string, partitions []event.Partition) (event.Positions, error)
	SetPositions(ctx context.Context, group string, positions event.Positions) error

	// Projects returns the project store on this transaction, or nil if there is none.
	Projects() ProjectStore

	// Enqueue adds events to the outbox. Call it while holding the lock on their
	// aggregates' rows, which is what puts them in version order. An event with no
	// Payload or a zero AggregateID is an error, and then none is added.
	Enqueue(ctx context.Context, events ...event.Outgoing) error

	// Attempt runs fn and, if that fails, undoes only what fn did.
	Attempt(ctx context.Context, fn func() error) error
}

// Ledger remembers which of a group's dead letters are resolved. pinsync keeps other facts
// in it too, under other group names, so it must store any origin and any resolution.
type Ledger interface {
	Resolutions(ctx context.Context, group string) (map[event.Origin]event.Resolution, error)
	// Resolve records how letters were resolved. A later call for a letter replaces an earlier one.
	Resolve(ctx context.Context, group string, how event.Resolution, letters []event.Origin) error
}
