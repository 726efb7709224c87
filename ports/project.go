package ports

import (
	"context"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/project"
)

// ProjectStore is a table of projects, as one transaction sees it. A host with a
// table of its own implements these two methods. A wrapper must pass on the context
// that it is given, or one derived from it.
type ProjectStore interface {
	// Find gives each project that filter selects to page, in as many calls as it
	// likes; page calls Refresh and other methods of the transaction. Locking the
	// projects in id order avoids conflicts but is optional. With filter.All it
	// must not lock. An empty filter selects none.
	Find(ctx context.Context, filter project.Filter, page func([]project.Placement) error) error

	// Refresh gives each of one or more projects, if it is still at the stated
	// version, its new names, the next version and project.SystemActor as its
	// author, and changes nothing else. It returns one event for each project that
	// it changed, with the project's id as AggregateID; the others are conflicts
	// and are read again. The events get their Trace and go to the outbox, except
	// those with a nil Payload, which is for a store that publishes by its own means.
	Refresh(ctx context.Context, refreshes []project.Refresh) ([]event.Outgoing, error)
}
