package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// Bounds implements ports.Log. A partition ends at its last stable offset, before
// any open transaction.
func (b *Broker) Bounds(ctx context.Context, topic string) ([]event.Span, error) {
	return ask(ctx, b, topic, func(ctx context.Context) ([]event.Span, error) {
		described, err := describe(ctx, b.client, topic)
		if err != nil {
			return nil, err
		}
		starts, err := b.admin.ListStartOffsets(ctx, topic)
		if err != nil {
			return nil, err
		}
		ends, err := b.admin.ListCommittedOffsets(ctx, topic)
		if err = cmp.Or(err, starts.Error(), ends.Error()); err != nil {
			return nil, err
		}
		spans := make([]event.Span, len(described.Partitions))
		for i, p := range described.Partitions {
			start, hasStart := starts.Lookup(topic, p.Partition)
			end, hasEnd := ends.Lookup(topic, p.Partition)
			if !hasStart || !hasEnd {
				return nil, kerr.LeaderNotAvailable
			}
			partition := event.Partition{Topic: topic, TopicID: described.TopicID, Index: p.Partition}
			spans[i] = event.Span{Partition: partition, From: start.Offset, To: max(start.Offset, end.Offset)}
		}
		slices.SortFunc(spans, func(a, b event.Span) int { return cmp.Compare(a.Partition.Index, b.Partition.Index) })
		return spans, nil
	})
}

// Committed implements ports.Log.
func (b *Broker) Committed(ctx context.Context, group, topic string) (event.Positions, error) {
	return ask(ctx, b, topic, func(ctx context.Context) (event.Positions, error) {
		described, err := describe(ctx, b.client, topic)
		if err != nil {
			return nil, err
		}
		offsets, err := b.admin.FetchOffsets(ctx, group)
		if err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
			return nil, fmt.Errorf("group %s: %w", group, err)
		}
		positions := event.Positions{}
		for index, o := range offsets[topic] {
			if o.Err != nil {
				return nil, fmt.Errorf("group %s: %w", group, o.Err)
			}
			positions[event.Partition{Topic: topic, TopicID: described.TopicID, Index: index}] = max(o.At, 0)
		}
		return positions, nil
	})
}

// ask is askUntilSettled for a question about topic.
func ask[T any](ctx context.Context, b *Broker, topic string, question func(context.Context) (T, error)) (T, error) {
	answer, err := askUntilSettled(ctx, b, question)
	if err != nil {
		return answer, topicError(topic, err)
	}
	return answer, nil
}

// askUntilSettled repeats a question while leaders or coordinators change, for at most the
// broker's timeout.
func askUntilSettled[T any](ctx context.Context, b *Broker, question func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, b.cfg.Timeout)
	defer cancel()
	var last error
	answer, err := backoff.Retry(ctx, func() (T, error) {
		answer, err := question(ctx)
		if err != nil && (last == nil || ctx.Err() == nil) {
			last = err
		}
		_, partial := errors.AsType[*kadm.ShardErrors](err)
		if err != nil && !partial && !kerr.IsRetriable(err) && !kgo.IsRetryableBrokerErr(err) {
			err = backoff.Permanent(err)
		}
		return answer, err
	}, soon())
	if err != nil {
		return answer, b.dials.explain(cmp.Or(last, err))
	}
	return answer, nil
}

func soon() backoff.RetryOption {
	return backoff.WithBackOff(backoff.NewConstantBackOff(100 * time.Millisecond))
}
