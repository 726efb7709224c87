package ports

import (
	"context"

	"github.com/pin-chessboard/pinsync/domain/handbook"
)

// Objection is a store's error that may be about one event's data, or may block every write.
// A trigger's exception is one. It counts as the event's defect only if the store is a
// RecordTrier and accepts other data in its place. Otherwise it is retried.
type Objection struct {
	// Rule identifies the check that objected. It must not depend on the data.
	Rule string
	// Reason is for the dead letter.
	Reason string
	Err    error
}

func (o *Objection) Error() string { return o.Err.Error() }
func (o *Objection) Unwrap() error { return o.Err }

// Choice is the candidate snapshots of one record, the preferred one first.
type Choice struct {
	Snapshots []handbook.Record
	// Stored says that the record exists, and is locked.
	Stored bool
}

// Refusal says why a snapshot was not written.
type Refusal struct {
	// Choice indexes the choices, and Snapshot that choice's Snapshots.
	Choice, Snapshot int
	// Err is an *event.Defect or an *Objection.
	Err error
}

// RecordTrier is a Tx that finds all the rows that it refuses in one pass.
type RecordTrier interface {
	// TryRecords tries the snapshots of each choice in order until one is written, whatever
	// version is stored. It returns those that were refused. Once it has found one, it may
	// stop early so as not to hold its locks for long. The caller rolls back.
	TryRecords(ctx context.Context, choices []Choice) ([]Refusal, error)
}
