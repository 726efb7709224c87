package ports

import "errors"

var (
	// ErrConflict means that a transaction lost a race: a deadlock, a
	// serialization failure, or a row or mark that another instance inserted
	// first. The batch is planned again.
	ErrConflict = errors.New("transaction conflict")

	// ErrLockWait means that a transaction gave up waiting for a lock that another holds.
	// Its batch is split, and the pieces are tried again.
	ErrLockWait = errors.New("gave up waiting for a lock")
	// ErrUnavailable means that a store answers, but would refuse any batch: it is full,
	// read-only or overloaded. The stream then does not look for an event to blame.
	ErrUnavailable = errors.New("the store takes no writes")
	// ErrNotMigrated means that a database, schema or table does not exist.
	ErrNotMigrated = errors.New("run `pinsync migrate` to create the tables")

	// ErrNoTopic means that a topic does not exist.
	ErrNoTopic = errors.New("the topic does not exist: `pinsync topics` checks them all, and with --create makes those that pinsync writes")

	// ErrTooLarge means that the broker refused one message for its size or, from
	// Log.Read, that a record batch is too large to read.
	ErrTooLarge = errors.New("the message is too large for its topic")

	// ErrRejected means that the broker refused one message for its content.
	ErrRejected = errors.New("the broker rejected the message")
)
