package ports

import (
	"context"

	"github.com/pin-chessboard/pinsync/domain/handbook"
)

// Objection is a store's error that may be about one event's data, or may meet every
// write, as a trigger's exception may. It is the event's defect only if the store is a
// RecordTrier and takes other data in its place. Otherwise it is retried.
type Objection struct {
	// Rule is the same for all that one check objects to, whatever their data.
	Rule string
	// Reason is for the dead letter.
	Reason string
	Err    error
}

func (o *Objection) Error() string { return o.Err.Error() }
func (o *Objection) Unwrap() error { return o.Err }

// Choice is the snapshots that one record may take, the best first.
type Choice struct {
	Snapshots []handbook.Record
	// Stored says that the record exists, and is locked.
	Stored bool
}

// Refusal says why a snapshot was not written.
type Refusal struct {
	// Choice and Snapshot are indexes.
	Choice, Snapshot int
	// Err is an *event.Defect or an *Objection.
	Err error
}

// RecordTrier is a Tx that finds all the rows that it refuses in one pass.
type RecordTrier interface {
	// TryRecords writes, of each choice in turn, the first snapshot that it can, whatever
	// version is stored, and returns those that it could not. Once it has found one, it may
	// stop early so as not to hold its locks for long. The caller rolls back.
	TryRecords(ctx context.Context, choices []Choice) ([]Refusal, error)
}
