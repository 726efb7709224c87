package kafka

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// OpenTransactions implements ports.Log. It fetches no message unless a
// transaction is open.
func (b *Broker) OpenTransactions(ctx context.Context, topic string) ([]ports.OpenTransaction, error) {
	return askPastQuota(ctx, b, topic, func(ctx context.Context) ([]ports.OpenTransaction, error) {
		described, err := describe(ctx, b.client, topic)
		if err != nil {
			return nil, err
		}
		// The ends come first, or messages written between the two questions would look hidden.
		ends, err := b.admin.ListEndOffsets(ctx, topic)
		if err != nil {
			return nil, err
		}
		stable, err := b.admin.ListCommittedOffsets(ctx, topic)
		if err := cmp.Or(err, ends.Error(), stable.Error()); err != nil {
			return nil, err
		}
		var all []ports.OpenTransaction
		for index, readable := range stable[topic] {
			partition := event.Partition{Topic: topic, TopicID: described.TopicID, Index: index}
			open, err := b.openTransaction(ctx, event.Span{Partition: partition, From: readable.Offset, To: ends[topic][index].Offset})
			if err != nil {
				return nil, err
			}
			all = append(all, open...)
		}
		slices.SortFunc(all, func(a, b ports.OpenTransaction) int {
			return cmp.Compare(a.Hidden.Partition.Index, b.Hidden.Partition.Index)
		})
		return all, nil
	})
}

// openTransaction dates hidden by its first message. It returns none if hidden is empty.
func (b *Broker) openTransaction(ctx context.Context, hidden event.Span) ([]ports.OpenTransaction, error) {
	for hidden.From < hidden.To {
		records, next, err := b.fetch(ctx, hidden, readUncommitted)
		if errors.Is(err, kerr.OffsetOutOfRange) {
			next, err = b.startAfter(ctx, hidden)
		}
		switch {
		case err != nil:
			return nil, err
		case len(records) > 0:
			return []ports.OpenTransaction{{Hidden: hidden, Since: records[0].Timestamp}}, nil
		case next <= hidden.From:
			return nil, nothingAt(hidden, kerr.OffsetNotAvailable)
		}
		hidden.From = next
	}
	return nil, nil
}
