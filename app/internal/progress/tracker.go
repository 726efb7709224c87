// Package progress says how far a copy has come in its topics.
package progress

import (
	"context"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// Tracker compares what is stored with what exists. It asks the broker and the
// store, not the consume loop, so it is right even when that loop is stuck.
type Tracker struct {
	source.Stream
	Log ports.Log
	// Positions returns the store's own positions, or nil if it keeps none.
	Positions func(context.Context) (event.Positions, error)
}

// Lag is what a topic holds that is not stored yet.
type Lag struct {
	Offsets int64
	Oldest  time.Time
}

// Stored returns the store's own positions if it keeps any, or else the group's offsets.
func (t Tracker) Stored(ctx context.Context) (event.Positions, error) {
	if positions, err := t.Positions(ctx); err != nil || positions != nil {
		return positions, err
	}
	return t.Log.Committed(ctx, t.Group, t.Topics[0].Name)
}

// Lag returns what topic holds beyond positions.
func (t Tracker) Lag(ctx context.Context, topic string, positions event.Positions) (Lag, error) {
	bounds, err := t.Log.Bounds(ctx, topic)
	if err != nil {
		return Lag{}, err
	}
	var lag Lag
	for _, span := range bounds {
		first, err := source.FirstMessage(ctx, t.Log, positions.Rest(span))
		if err != nil {
			return Lag{}, err
		}
		if first != nil {
			lag.Offsets += span.To - first.Offset
			if lag.Oldest.IsZero() || first.Timestamp.Before(lag.Oldest) {
				lag.Oldest = first.Timestamp
			}
		}
	}
	return lag, nil
}
