package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// A loss is stored under its first offset. The text of its resolution says whether an
// operator has accepted it and where it ends, as in "lost before 120".
const (
	lossFormat = "%s before %d"
	lost       = "lost"
	accepted   = "accepted"
)

// Loss is offsets that retention removed before they were stored.
type Loss struct {
	event.Span
	Accepted bool
}

// Losses are in the order of their topics and offsets.
type Losses []Loss

// Uncovered returns the parts of span that no loss covers yet. After a restore, a span
// can begin before a loss that is known.
func (losses Losses) Uncovered(span event.Span) []event.Span {
	var parts []event.Span
	for _, loss := range losses {
		if loss.Partition != span.Partition || loss.From >= span.To {
			continue
		}
		if span.From < loss.From {
			parts = append(parts, event.Span{Partition: span.Partition, From: span.From, To: loss.From})
		}
		span.From = max(span.From, loss.To)
	}
	if span.From < span.To {
		parts = append(parts, span)
	}
	return parts
}

// Losses returns every loss that was recorded.
func (b Book) Losses(ctx context.Context) (Losses, error) {
	entries, err := b.Ledger.Resolutions(ctx, b.Group+lossesSuffix)
	if err != nil {
		return nil, err
	}
	var losses Losses
	for entry, word := range entries {
		partition, err := partitionOf(entry)
		if err != nil {
			return nil, err
		}
		loss := Loss{Span: event.Span{Partition: partition, From: entry.Offset}}
		var state string
		if _, err := fmt.Sscanf(string(word), lossFormat, &state, &loss.To); err != nil {
			return nil, fmt.Errorf("the ledger has a loss that cannot be read: %q, %q", entry.Topic, word)
		}
		loss.Accepted = state == accepted
		losses = append(losses, loss)
	}
	slices.SortFunc(losses, func(a, b Loss) int {
		return cmp.Or(cmp.Compare(a.Partition.Topic, b.Partition.Topic), cmp.Compare(a.Partition.Index, b.Partition.Index), cmp.Compare(a.From, b.From))
	})
	return losses, nil
}

// RecordLoss enters a loss, or changes whether it is accepted.
func (b Book) RecordLoss(ctx context.Context, loss Loss) error {
	state := lost
	if loss.Accepted {
		state = accepted
	}
	entry := partitionEntry(loss.Partition, loss.From)
	return b.write(ctx, lossesSuffix, event.Resolution(fmt.Sprintf(lossFormat, state, loss.To)), []event.Origin{entry})
}
