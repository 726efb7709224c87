package progress

import (
	"context"
	"errors"

	"github.com/pin-chessboard/pinsync/app/internal/ledger"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// Removed returns the offsets that retention has deleted from each partition.
func (e Extent) Removed() []event.Span {
	removed := make([]event.Span, len(e.Bounds))
	for i, bounds := range e.Bounds {
		removed[i] = event.Span{Partition: bounds.Partition, To: bounds.From}
	}
	return removed
}

// Losses returns the offsets that retention removed before they were stored, except those
// that an operator has accepted. recorded are in book already, and fresh are new among removed.
func (t Tracker) Losses(ctx context.Context, book ledger.Book, removed ...event.Span) (recorded, fresh []event.Span, err error) {
	// Read the positions again, or events that were stored and then removed would look lost.
	// Read them before the book, since a consumer records a loss before it moves past it.
	stored, err := t.storedOnAnyReplica(ctx)
	if err != nil {
		return nil, nil, err
	}
	if stored, err = book.WithStarts(ctx, stored); err != nil {
		return nil, nil, err
	}
	known, err := book.Losses(ctx)
	if err != nil {
		return nil, nil, err
	}

	for _, loss := range known {
		if !loss.Accepted {
			recorded = append(recorded, loss.Span)
		}
	}
	for _, span := range removed {
		if span, lost := stored.Lost(span); lost {
			fresh = append(fresh, known.Uncovered(span)...)
		}
	}
	return recorded, fresh, nil
}

// storedOnAnyReplica also covers the rows that the server in use has yet to fetch.
func (t Tracker) storedOnAnyReplica(ctx context.Context) (event.Positions, error) {
	if t.Replicas == nil {
		return t.Stored(ctx)
	}
	furthest, err := t.Replicas.FurthestPositions(ctx, t.Group)
	switch {
	case errors.Is(err, ports.ErrNotMigrated): // Stored knows what to do without positions.
	case err != nil:
		return nil, err
	case furthest != nil:
		return furthest, nil
	}
	return t.Stored(ctx)
}
