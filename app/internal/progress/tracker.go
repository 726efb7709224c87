// Package progress compares what a copy has stored with what its topics hold. Lag,
// readiness, status and verify all use it, so they cannot disagree.
package progress

import (
	"context"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// Store is a copy that may keep its own positions.
type Store interface {
	// Positions returns nil if it keeps none.
	Positions(ctx context.Context) (event.Positions, error)
	// SavePositions must be called only if it does.
	SavePositions(ctx context.Context, positions event.Positions) error
}

// Tracker asks the broker and the store, not the consume loop, so it is right even
// when that loop is stuck.
type Tracker struct {
	source.Stream
	Log   ports.Log
	Store Store
	// Replicas is nil for a store that cannot tell how far its replicas are.
	Replicas ports.ReplicatedStore
}

// Stored returns the store's own positions if it keeps any, or else the group's offsets.
func (t Tracker) Stored(ctx context.Context) (event.Positions, error) {
	if positions, err := t.Store.Positions(ctx); err != nil || positions != nil {
		return positions, err
	}
	return t.Log.Committed(ctx, t.Group, t.Topics[0].Name)
}

// Extent is the offsets that one or more topics hold.
type Extent struct {
	// Bounds is what can be read. Open is what open transactions hide beyond that.
	Bounds []event.Span
	Open   []ports.OpenTransaction
}

// Extent returns the offsets that the named topics hold. Call Stored first: a position that
// is read later may lie past these bounds, which would look as if the log had been truncated.
func (t Tracker) Extent(ctx context.Context, topics ...string) (Extent, error) {
	var extent Extent
	for _, topic := range topics {
		bounds, err := t.Log.Bounds(ctx, topic)
		if err != nil {
			return Extent{}, err
		}
		extent.Bounds = append(extent.Bounds, bounds...)
		if log, ok := t.Log.(ports.TransactionLog); ok {
			open, err := log.OpenTransactions(ctx, topic)
			if err != nil {
				return Extent{}, err
			}
			extent.Open = append(extent.Open, open...)
		}
	}
	return extent, nil
}

// Lag is what the topics hold that is not stored yet.
type Lag struct {
	Offsets int64
	Oldest  time.Time
}

func (l *Lag) add(offsets int64, since time.Time) {
	if l.Offsets += offsets; l.Oldest.IsZero() || since.Before(l.Oldest) {
		l.Oldest = since
	}
}

// Lag returns what extent holds beyond stored.
func (t Tracker) Lag(ctx context.Context, extent Extent, stored event.Positions) (Lag, error) {
	var lag Lag
	for _, span := range extent.Bounds {
		first, err := source.FirstMessage(ctx, t.Log, stored.Rest(span))
		if err != nil {
			return Lag{}, err
		}
		if first != nil {
			lag.add(span.To-first.Offset, first.Timestamp)
		}
	}
	for _, open := range extent.Open {
		lag.add(open.Hidden.To-open.Hidden.From, open.Since)
	}
	return lag, nil
}
