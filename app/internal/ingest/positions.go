package ingest

import (
	"context"
	"errors"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// Positions returns nil if the store keeps none, or has yet to be migrated for them. The
// loop asks before it decodes a message, so this is where it waits for a table that fits.
func (h *Handler[R]) Positions(ctx context.Context) (event.Positions, error) {
	if err := h.Prepare(ctx); err != nil {
		return nil, err
	}
	store, keeps := h.Store.(ports.PositionStore)
	if !keeps {
		return nil, nil //nolint:nilnil // As progress.Store asks.
	}
	positions, err := store.Positions(ctx, h.Source.Group)
	if errors.Is(err, ports.ErrNotMigrated) {
		if err := h.Store.Ping(ctx); err != nil {
			return nil, err
		}
		h.warnOnce.Do(func() {
			h.Reporter.Log.WarnContext(ctx, "the dimension keeps no positions yet, so a restored store or a recreated topic would go unnoticed", "error", err)
		})
		return nil, nil //nolint:nilnil // As above.
	}
	if positions == nil {
		positions = event.Positions{}
	}
	return positions, err
}

// SavePositions sets the positions of some partitions.
func (h *Handler[R]) SavePositions(ctx context.Context, positions event.Positions) error {
	store, keeps := h.Store.(ports.PositionStore)
	if !keeps {
		return errors.ErrUnsupported
	}
	return store.SavePositions(ctx, h.Source.Group, positions)
}
