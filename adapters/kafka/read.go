package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// A read is small because measuring lag wants only a first message. It takes one whole
// batch in any case.
const (
	readBytes         = 128 << 10
	readInflatedBytes = 2 << 20
)

// isolation is a level as the protocol and the client each name it.
type isolation struct {
	code   int8
	client kgo.IsolationLevel
}

var (
	readUncommitted = isolation{0, kgo.ReadUncommitted()}
	readCommitted   = isolation{1, kgo.ReadCommitted()}
)

// Read implements ports.Log. It makes the fetch itself, because a consumer does
// not say how far it got through offsets that hold no message.
func (b *Broker) Read(ctx context.Context, span event.Span) ([]event.Message, int64, error) {
	var next int64
	records, err := ask(ctx, b, span.Partition.Topic, func(ctx context.Context) (records []*kgo.Record, err error) {
		records, next, err = b.fetch(ctx, span.Partition, span.From, readCommitted)
		if errors.Is(err, kerr.OffsetOutOfRange) {
			next, err = b.startAfter(ctx, span)
		}
		if err == nil && next <= span.From {
			err = fmt.Errorf("partition %d gave nothing at offset %d: %w", span.Partition.Index, span.From, kerr.OffsetNotAvailable)
		}
		return records, err
	})
	records = slices.DeleteFunc(records, func(r *kgo.Record) bool { return r.Offset >= span.To })
	return toMessages(records), min(next, span.To), err
}

func (b *Broker) fetch(ctx context.Context, p event.Partition, from int64, level isolation) ([]*kgo.Record, int64, error) {
	described, err := describe(ctx, b.client, p.Topic)
	if err != nil {
		return nil, 0, err
	}
	i := slices.IndexFunc(described.Partitions, func(d kmsg.MetadataResponseTopicPartition) bool { return d.Partition == p.Index })
	if i < 0 || described.TopicID != p.TopicID {
		return nil, 0, errRecreated
	}
	leader := described.Partitions[i].Leader
	if leader < 0 {
		return nil, 0, kerr.LeaderNotAvailable
	}

	partition := kmsg.NewFetchRequestTopicPartition()
	partition.Partition, partition.FetchOffset, partition.PartitionMaxBytes = p.Index, from, readBytes
	request := kmsg.NewPtrFetchRequest()
	request.IsolationLevel, request.MaxBytes = level.code, readBytes
	request.Topics = []kmsg.FetchRequestTopic{{Topic: p.Topic, TopicID: p.TopicID, Partitions: []kmsg.FetchRequestTopicPartition{partition}}}
	response, err := request.RequestWith(ctx, b.client.Broker(int(leader)))
	if err != nil {
		return nil, 0, err
	}
	if err := kerr.ErrorForCode(response.ErrorCode); err != nil {
		return nil, 0, err
	}
	if len(response.Topics) != 1 || len(response.Topics[0].Partitions) != 1 {
		return nil, from, nil // throttled
	}
	inflater := b.newInflater(readInflatedBytes)
	fetched, next := kgo.ProcessFetchPartition(
		kgo.ProcessFetchPartitionOpts{Topic: p.Topic, Partition: p.Index, Offset: from, IsolationLevel: level.client},
		&response.Topics[0].Partitions[0], inflater,
		func(batch kgo.FetchBatchMetrics) {
			inflater.OnFetchBatchRead(kgo.BrokerMetadata{}, p.Topic, p.Index, batch)
		})
	if next > from && isAny(fetched.Err, errLater, kgo.ErrMaxDecompress) {
		return nil, next, nil // only aborted messages came before
	}
	if batch, oversize := errors.AsType[*kgo.ErrDecompressTooLarge](fetched.Err); oversize {
		return nil, next, newOversizeError(batch, b.cfg.MaxBatchBytes)
	}
	return fetched.Records, next, fetched.Err
}

// startAfter returns where a partition starts now that retention has passed span.From.
func (b *Broker) startAfter(ctx context.Context, span event.Span) (int64, error) {
	starts, err := b.admin.ListStartOffsets(ctx, span.Partition.Topic)
	start, _ := starts.Lookup(span.Partition.Topic, span.Partition.Index)
	return start.Offset, errors.Join(err, start.Err)
}
