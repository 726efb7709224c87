package operate

import (
	"context"
	"fmt"
	"slices"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// Skip tells the consumer to dead-letter the event at an offset that it has yet to store.
func (o *Operator[R]) Skip(ctx context.Context, at event.Origin) error {
	if o.Source.KindOf(at.Topic) == "" {
		return fmt.Errorf("the %s stream does not read topic %q", o.Source.Name, at.Topic)
	}
	stored, err := o.Progress.Stored(ctx)
	if err != nil {
		return err
	}
	all, err := o.Source.Log.Bounds(ctx, at.Topic)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(all, func(bounds event.Span) bool { return bounds.Partition.Index == at.Partition })
	switch {
	case i < 0:
		return fmt.Errorf("topic %s has no partition %d", at.Topic, at.Partition)
	case at.Offset < all[i].From || at.Offset >= all[i].To:
		return fmt.Errorf("there is no event at %s: the partition starts at %d and ends before %d", at, all[i].From, all[i].To)
	case at.Offset < stored.Rest(all[i]).From:
		return fmt.Errorf("the stream is already past %s", at)
	}

	m, err := source.FirstMessage(ctx, o.Source.Log, event.Span{Partition: all[i].Partition, From: at.Offset, To: at.Offset + 1})
	if err != nil {
		return err
	} else if m == nil || m.Value == nil {
		return fmt.Errorf("there is no event at %s, only a tombstone, a transaction's marker or a gap", at)
	}
	return o.Book.Skip(ctx, m.Origin())
}
