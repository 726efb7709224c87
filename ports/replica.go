package ports

import (
	"context"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
)

// ReplicaStore holds the handbook replica, with its inbox and the outbox that its transactions add to.
type ReplicaStore interface {
	Store
	OutboxBacklog

	// Atomically runs fn in a transaction, which commits if fn returns nil and
	// otherwise rolls back. Each statement sees what others have committed.
	Atomically(ctx context.Context, fn func(context.Context, Tx) error) error

	// View runs fn on one consistent snapshot. It must neither write nor lock.
	View(ctx context.Context, fn func(context.Context, Tx) error) error

	// Records returns the records of kind that exist among ids, in id order.
	Records(ctx context.Context, kind handbook.Kind, ids ...int64) ([]handbook.Record, error)

	// Scan gives every record of kind to page, some at a time, in id order.
	Scan(ctx context.Context, kind handbook.Kind, page func([]handbook.Record) error) error

	// Count returns the number of records of kind.
	Count(ctx context.Context, kind handbook.Kind) (int64, error)

	// IndexMarks does one short step of making the inbox's marks quick to look up, and reports
	// whether more may be left. It does not change what Tx.Marked returns.
	IndexMarks(ctx context.Context) (more bool, err error)

	// ExpireMarks deletes up to limit marks older than age, and says how many. Those of one large
	// Tx.Mark may count as one.
	ExpireMarks(ctx context.Context, age time.Duration, limit int) (int, error)
}

// SaveTx is as much of a transaction as saving a project needs. A service calls it through a [WritePath].
type SaveTx interface {
	// ReadReferences returns the records that exist among keys, which are in key order. A region
	// or a city then cannot change until the transaction ends; the other kinds are not locked.
	// It queues behind a Tx.Lock that waits for the record.
	ReadReferences(ctx context.Context, keys []handbook.Key) ([]handbook.Record, error)

	// ReadNames is ReadReferences for the usual save, at less cost. If the records of refs all
	// exist, none is archived and none names another parent, it returns their names and
	// true. With false it leaves the verdict to the caller.
	ReadNames(ctx context.Context, refs handbook.References) (names handbook.Names, usual bool, err error)

	// Projects returns the project store on this transaction, or nil if there is none.
	Projects() ProjectStore

	// GetProject returns a project of the built-in table, unlocked, or the zero Project if there
	// is no such project. Without that table it returns ErrNoBuiltInProjects.
	GetProject(ctx context.Context, id project.ID) (project.Project, error)

	// PutProject stores p in the built-in table with the next version and a later UpdatedAt, and
	// returns it with its event. It returns project.ErrVersionConflict, leaving the transaction
	// usable, unless p.Version is the stored one, or 0 for a new project.
	PutProject(ctx context.Context, p project.Project) (project.Project, event.Outgoing, error)

	// ProjectEvent locks a project of the built-in table or a mapped one, and returns the event of its row
	// as the transaction sees it: the payload is the one that Refresh gives, and the time is later than
	// that of any earlier version. It returns project.ErrNotFound, leaving the transaction usable, for a
	// project that is missing or deleted, and ErrNoProjectPayload if there is no such table.
	ProjectEvent(ctx context.Context, id project.ID) (event.Outgoing, error)

	// Enqueue adds events to the outbox. Call it while holding the lock on their
	// aggregates' rows, which is what puts them in version order. An event with no
	// Payload or no AggregateID is an error, and then none is added.
	Enqueue(ctx context.Context, events ...event.Outgoing) error
}

// Tx is one transaction of a ReplicaStore. Results are in key order, and leave out what does
// not exist. A method that is given nothing does nothing.
type Tx interface {
	SaveTx

	// LimitLockWaits makes every later wait for a lock, those of the project store included,
	// end in ErrLockWait after about limit.
	LimitLockWaits(ctx context.Context, limit time.Duration) error

	// LockPositions locks and returns the group's positions in partitions.
	LockPositions(ctx context.Context, group string, partitions []event.Partition) (event.Positions, error)

	// SetPositions is Store.SavePositions within the transaction.
	SetPositions(ctx context.Context, group string, positions event.Positions) error

	// Read returns records without locking them. Keys may come in any order, and repeat.
	Read(ctx context.Context, keys []handbook.Key) ([]handbook.Record, error)

	// SyncedAt returns when Write last wrote a record, or zero if there is none.
	SyncedAt(ctx context.Context, key handbook.Key) (time.Time, error)

	// Lock returns the records that ceilings names. It locks for writing those whose version is
	// not above their ceiling, and only reads the others. Where it has to wait, it goes ahead
	// of later saves. Call LimitLockWaits first.
	Lock(ctx context.Context, ceilings handbook.Ceilings) ([]handbook.Head, error)

	// Marked returns what the inbox has of marks.
	Marked(ctx context.Context, marks []handbook.Mark) (handbook.Inbox, error)

	// Mark adds distinct marks to the inbox, which may have some of them already.
	Mark(ctx context.Context, marks []handbook.Mark) error

	// Write adds inserts, and then overwrites the locked records of updates. Each list is in key
	// order. An insert that exists is an ErrConflict, and so is an update that is missing, or
	// that lowers a version unless guard is handbook.Unguarded.
	Write(ctx context.Context, inserts, updates []handbook.Record, guard handbook.Guard) error

	// Screen tells in one pass which rows Write would refuse, and leaves none written. It tries
	// the snapshots of each choice in order until one passes, whatever version is stored. Once
	// it has found a refusal it may stop early, so as not to hold locks for long.
	Screen(ctx context.Context, choices []Choice) ([]Refusal, error)

	// Attempt runs fn and, if that fails, undoes only what fn did.
	Attempt(ctx context.Context, fn func() error) error
}

// Choice is the snapshots that may become one record's row, the preferred one first.
type Choice struct {
	Snapshots []handbook.Record
	// Stored says that the record exists, and is locked.
	Stored bool
}

// Refusal says why a snapshot would not be written.
type Refusal struct {
	// Choice indexes the choices, and Snapshot that choice's Snapshots.
	Choice, Snapshot int
	// Err is an *event.Defect or an *Objection.
	Err error
}
