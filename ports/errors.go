package ports

import (
	"errors"

	"github.com/pin-chessboard/pinsync/domain/event"
)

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
	// ErrNotMigrated means that a database, schema or table does not exist, or lacks a
	// migration. A stream waits until it is made.
	ErrNotMigrated = errors.New("the store is not migrated")

	// ErrUnusable means that a store was made from arguments that can never work. Run returns it.
	ErrUnusable = errors.New("the store cannot work")

	// ErrColumnsChanged means that rows were decoded for a table that has been altered since.
	// Their events are decoded again.
	ErrColumnsChanged = errors.New("the table's columns have changed")

	// ErrNoBuiltInProjects means that a store was not given the built-in project table.
	ErrNoBuiltInProjects = errors.New("SaveProject needs the built-in project store; with your own, call Resolve")

	// ErrNoProjectPayload means that a store has no project table, or one that only its host can read.
	ErrNoProjectPayload = errors.New("publishing a project needs a mapped or the built-in project table: " +
		"give the store one, or Enqueue the event that your own store's Refresh would return")

	// ErrNoTopic means that a topic does not exist.
	ErrNoTopic = errors.New("the topic does not exist")

	// ErrSettingsHidden means that the broker will not show a topic's settings to this user.
	ErrSettingsHidden = errors.New("the user lacks the DescribeConfigs right")

	// ErrTooLarge means that the broker refused one message for its size or, from
	// Log.Read, that a record batch is too large to read.
	ErrTooLarge = errors.New("the message is too large for its topic")

	// ErrRejected means that the broker refused one message for its content.
	ErrRejected = errors.New("the broker rejected the message")
)

// Objection is a store's error that may be about one event's data, or may block every write.
// A trigger's exception is one. It counts as the event's defect only if the store accepts
// other data in its place. Otherwise it is retried.
type Objection struct {
	// Rule identifies the check that objected. It must not depend on the data.
	Rule string
	// Reason is for the dead letter.
	Reason string
	Err    error
}

func (o *Objection) Error() string { return o.Err.Error() }
func (o *Objection) Unwrap() error { return o.Err }

// Defect returns what o is if it turns out to be about the data.
func (o *Objection) Defect() *event.Defect {
	return &event.Defect{Code: event.CodeStoreRefused, Reason: o.Reason}
}
