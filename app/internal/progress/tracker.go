// Package progress compares what a copy has stored with what its topics hold. Lag,
// readiness, status and verify all use it, so they cannot disagree.
package progress

import (
	"context"
	"errors"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/app/internal/state"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// Tracker asks the broker and the store, not the consume loop, so it is right even
// when that loop is stuck.
type Tracker struct {
	Stream source.Stream
	State  state.Group
}

// Extent is the offsets that one or more topics hold.
type Extent struct {
	// Bounds is what can be read. Open is what open transactions hide beyond that.
	Bounds []event.Span
	Open   []ports.OpenTransaction
}

// Removed returns the offsets that retention has deleted from each partition.
func (e Extent) Removed() []event.Span {
	removed := make([]event.Span, len(e.Bounds))
	for i, bounds := range e.Bounds {
		removed[i] = event.Span{Partition: bounds.Partition, To: bounds.From}
	}
	return removed
}

// Extent returns the offsets that the named topics hold. Read the positions first: one that
// is read later may lie past these bounds, which would look as if the log had been truncated.
func (t Tracker) Extent(ctx context.Context, topics ...string) (Extent, error) {
	var extent Extent
	for _, topic := range topics {
		bounds, err := t.Stream.Log.Bounds(ctx, topic)
		if err != nil {
			return Extent{}, err
		}
		open, err := t.Stream.Log.OpenTransactions(ctx, topic)
		if err != nil {
			return Extent{}, err
		}
		extent.Bounds = append(extent.Bounds, bounds...)
		extent.Open = append(extent.Open, open...)
	}
	return extent, nil
}

// Lag returns what extent holds beyond stored.
func (t Tracker) Lag(ctx context.Context, extent Extent, stored event.Positions) (event.Lag, error) {
	all, err := t.waiting(ctx, extent, stored)
	if err != nil {
		return event.Lag{}, err
	}
	var lag event.Lag
	for _, span := range all {
		lag.Add(span.To-span.From, span.stamped)
	}
	return lag, nil
}

// waitingSpan is offsets that are not stored yet, with the timestamp of the first.
type waitingSpan struct {
	event.Span
	stamped time.Time
}

// waiting returns what extent holds beyond stored. With ports.ErrTooLarge it returns the spans all
// the same, and takes the message that it could not read for a new one.
func (t Tracker) waiting(ctx context.Context, extent Extent, stored event.Positions) ([]waitingSpan, error) {
	var all []waitingSpan
	var tooLarge error
	for _, bounds := range extent.Bounds {
		rest := stored.Rest(bounds)
		first, err := t.Stream.FirstMessage(ctx, rest)
		switch {
		case errors.Is(err, ports.ErrTooLarge):
			tooLarge = err
			all = append(all, waitingSpan{rest, time.Now()})
		case err != nil:
			return nil, err
		case first != nil:
			rest.From = first.Offset
			all = append(all, waitingSpan{rest, first.Timestamp})
		}
	}
	for _, open := range extent.Open {
		all = append(all, waitingSpan{open.Hidden, open.Since})
	}
	return all, tooLarge
}
