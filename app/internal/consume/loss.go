package consume

import (
	"context"
	"fmt"

	"github.com/pin-chessboard/pinsync/app/internal/ledger"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// noteStarts records where the copy begins in the assigned partitions that are new to it.
func (m *member[R]) noteStarts(ctx context.Context, committed, stored event.Positions) error {
	known, err := m.Book.WithStarts(ctx, stored)
	if err != nil {
		return err
	}
	topics := map[string]bool{}
	for partition := range committed {
		if _, ok := known[partition]; !ok {
			topics[partition.Topic] = true
		}
	}
	starts := event.Positions{}
	for topic := range topics {
		all, err := m.Broker.Bounds(ctx, topic)
		if err != nil {
			return err
		}
		for _, bounds := range all {
			at, assigned := committed[bounds.Partition]
			if _, ok := known[bounds.Partition]; assigned && !ok {
				starts[bounds.Partition] = event.Baseline(bounds, at)
			}
		}
	}
	return m.Book.NoteStarts(ctx, starts)
}

// recordLoss enters in the ledger what the copy lacks of the offsets that retention
// took from a delivery. That must come before the position passes them, and hides them.
func (m *member[R]) recordLoss(ctx context.Context, d ports.Delivery) error {
	removed := event.Span{Partition: d.Span.Partition, From: d.Span.From, To: d.Span.From + d.Removed}
	_, fresh, err := m.Progress.Losses(ctx, m.Book, removed)
	if err != nil {
		return err
	}
	for _, span := range fresh {
		if err := m.Book.RecordLoss(ctx, ledger.Loss{Span: span}); err != nil {
			return fmt.Errorf("record a loss: %w", err)
		}
		m.Reporter.Lost(ctx, span)
	}
	return nil
}
