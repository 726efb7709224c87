package ports

import (
	"context"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
)

// WritePath is what a service calls while it saves, all in the service's own transaction: check
// the references, write the row, publish it. app.NewWritePath makes one, and a test may fake it.
type WritePath interface {
	// Resolve checks a project's references and returns their names, or a *handbook.ReferenceError.
	// had is what the project referred to before, or zero for a new one: an archived record may
	// stay but not be chosen.
	//
	// The region and the city stay share-locked, so a concurrent rename either comes first or
	// sees the saved project. Call Resolve before locking or writing the project's row: the
	// rename takes its locks in that order too.
	Resolve(ctx context.Context, refs, had handbook.References) (handbook.Names, error)

	// CheckReference is Resolve for one reference, such as the currency of a price. Check several
	// in the order of handbook.Key.Compare, in which the consumer locks them.
	CheckReference(ctx context.Context, key handbook.Key, had ...handbook.Key) (handbook.Record, error)

	// Publish enqueues project-upserted for the row as the transaction sees it, with the payload
	// that a rename would publish. Call it after writing the row and raising its version. trace
	// may be zero. Its errors are those of SaveTx.ProjectEvent.
	Publish(ctx context.Context, id project.ID, trace event.Trace) error

	// Enqueue adds any other events to the outbox, on the terms of SaveTx.Enqueue.
	Enqueue(ctx context.Context, events ...event.Outgoing) error
}

// Places lists the replica's regions and cities for a form. Its pages are those of
// handbook.Search.Page, and hold only what is committed. An unknown parent has an empty page.
type Places interface {
	Regions(ctx context.Context, countryID int64, search handbook.Search) (handbook.Page, error)
	Cities(ctx context.Context, regionID int64, search handbook.Search) (handbook.Page, error)
}
