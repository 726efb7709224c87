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
	records, err := askPastQuota(ctx, b, span.Partition.Topic, func(ctx context.Context) (records []*kgo.Record, err error) {
		records, next, err = b.fetch(ctx, span, readCommitted)
		if errors.Is(err, kerr.OffsetOutOfRange) {
			next, err = b.startAfter(ctx, span)
		}
		if err == nil && next <= span.From {
			err = nothingAt(span, kerr.OffsetNotAvailable)
		}
		return records, err
	})
	return toMessages(records), min(next, span.To), err
}

// fetch returns some of the first records of span, and the offset that follows what it has read.
func (b *Broker) fetch(ctx context.Context, span event.Span, level isolation) ([]*kgo.Record, int64, error) {
	raw, err := b.fetchBatches(ctx, span, level)
	if err != nil {
		return nil, 0, err
	}
	p := span.Partition
	fetchedBytes := len(raw.RecordBatches)
	raw.RecordBatches = batchesBefore(raw.RecordBatches, span.To)
	inflater := b.newInflater(func() int { return readInflatedBytes })
	var read volume
	fetched, next := kgo.ProcessFetchPartition(
		kgo.ProcessFetchPartitionOpts{Topic: p.Topic, Partition: p.Index, Offset: span.From, IsolationLevel: level.client},
		raw, inflater,
		func(batch kgo.FetchBatchMetrics) {
			inflater.OnFetchBatchRead(kgo.BrokerMetadata{}, p.Topic, p.Index, batch)
			if batch.UncompressedBytes > 0 { // not refused
				read.compressed += batch.CompressedBytes
				read.inflated += batch.UncompressedBytes
			}
		})
	if next > span.From && isAny(fetched.Err, errLater, kgo.ErrMaxDecompress) {
		return nil, next, nil // only aborted messages came before
	}
	if batch, oversize := errors.AsType[*kgo.ErrDecompressTooLarge](fetched.Err); oversize {
		return nil, next, newOversizeError(batch, b.cfg.MaxBatchBytes)
	}
	b.readAhead.note(p, next, read)
	records := slices.DeleteFunc(fetched.Records, func(r *kgo.Record) bool { return r.Offset >= span.To })
	detach(records, max(fetchedBytes, read.inflated))
	return records, next, fetched.Err
}

func (b *Broker) fetchBatches(ctx context.Context, span event.Span, level isolation) (*kmsg.FetchResponseTopicPartition, error) {
	p := span.Partition
	leader, err := b.leader(ctx, p)
	if err != nil {
		return nil, err
	}
	partition := kmsg.NewFetchRequestTopicPartition()
	partition.Partition = p.Index
	partition.FetchOffset = span.From
	partition.PartitionMaxBytes = b.readAhead.size(span)
	request := kmsg.NewPtrFetchRequest()
	request.IsolationLevel = level.code
	// MaxBytes stays unlimited: kfake leaves the aborted transactions out of an answer that it has cut short.
	// With no MinBytes a broker does not wait for new messages. This is its time to read tiered storage.
	request.MaxWaitMillis = int32((b.cfg.Timeout / 2).Milliseconds())
	request.Topics = []kmsg.FetchRequestTopic{{Topic: p.Topic, TopicID: p.TopicID, Partitions: []kmsg.FetchRequestTopicPartition{partition}}}
	response, err := request.RequestWith(ctx, leader)
	if err != nil {
		return nil, err
	}
	b.throttle.note(response.ThrottleMillis)
	if err := kerr.ErrorForCode(response.ErrorCode); err != nil {
		return nil, err
	}
	raw := new(kmsg.FetchResponseTopicPartition)
	if len(response.Topics) == 1 && len(response.Topics[0].Partitions) == 1 {
		raw = &response.Topics[0].Partitions[0]
	}
	if response.ThrottleMillis > 0 && raw.ErrorCode == 0 && len(raw.RecordBatches) == 0 {
		return nil, nothingAt(span, kerr.ThrottlingQuotaExceeded)
	}
	return raw, nil
}

func (b *Broker) leader(ctx context.Context, p event.Partition) (*kgo.Broker, error) {
	described, err := describe(ctx, b.client, p.Topic)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(described.Partitions, func(d kmsg.MetadataResponseTopicPartition) bool { return d.Partition == p.Index })
	if i < 0 || described.TopicID != p.TopicID {
		return nil, errRecreated
	}
	leader := described.Partitions[i].Leader
	if leader < 0 {
		return nil, kerr.LeaderNotAvailable
	}
	return b.client.Broker(int(leader)), nil
}

// nothingAt is the retriable error of a fetch that made no progress.
func nothingAt(span event.Span, cause error) error {
	return fmt.Errorf("partition %d gave nothing at offset %d: %w", span.Partition.Index, span.From, cause)
}

// startAfter returns where a partition starts now that retention has passed span.From.
func (b *Broker) startAfter(ctx context.Context, span event.Span) (int64, error) {
	starts, err := b.admin.ListStartOffsets(ctx, span.Partition.Topic)
	start, _ := starts.Lookup(span.Partition.Topic, span.Partition.Index)
	return start.Offset, errors.Join(err, start.Err)
}
