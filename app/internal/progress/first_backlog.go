package progress

import (
	"context"
	"errors"

	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/ports"
)

// CatchingUp reports whether a message that the topics held when the copy began is still to be
// stored. starts are all the copy's ledger.Start entries.
func (t Tracker) CatchingUp(ctx context.Context, starts []ledger.Entry) (bool, error) {
	if len(ledger.OpenStarts(starts)) == 0 {
		return false, nil
	}
	stored, err := t.State.Positions(ctx)
	if err != nil {
		return false, err
	}
	for _, topic := range t.Stream.TopicNames() {
		bounds, err := t.Stream.Log.Bounds(ctx, topic)
		if err != nil && !errors.Is(err, ports.ErrNoTopic) {
			return false, err
		}
		for _, span := range ledger.FirstBacklog(bounds, stored, starts) {
			if waiting, err := t.Stream.FirstMessage(ctx, span); waiting != nil || err != nil {
				return waiting != nil, err
			}
		}
	}
	return false, nil
}
