package kafka

import (
	"context"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

const noEpoch = -1

// claim implements ports.Claim. The consumer's mutex guards it.
type claim struct {
	consumer  *consumer
	partition event.Partition
	ended     bool
	paused    bool
	start     logStart

	next      int64 // to deliver
	marked    int64 // to commit
	committed int64

	// Committing the leader epoch lets the next owner notice a truncated log.
	// All that was delivered from epochSince on has this one.
	epoch      int32
	epochSince int64
}

func (c *claim) deliver(ctx context.Context, p kgo.FetchPartition) ports.Delivery {
	first, last := p.Records[0], p.Records[len(p.Records)-1]

	c.consumer.mu.Lock()
	expected := c.next
	span := event.Span{Partition: c.partition, From: min(expected, first.Offset), To: last.Offset + 1, Rewritten: first.Offset < expected}
	c.next = span.To
	if last.LeaderEpoch != c.epoch || span.Rewritten {
		c.epoch, c.epochSince = last.LeaderEpoch, last.Offset
	}
	if span.Rewritten {
		c.start = logStart{}
	}
	c.consumer.mu.Unlock()

	// A gap above the log's start is the work of compaction or of an aborted transaction.
	removed := max(0, min(p.LogStartOffset, first.Offset)-expected)
	if span.Rewritten || expected > 0 && removed > 0 {
		c.consumer.warnOfGap(ctx, c.partition, expected, first.Offset)
	}
	return ports.Delivery{Claim: c, Span: span, Messages: toMessages(p.Records), Removed: removed}
}

// truncate brings the positions back to where the log now ends, since a quiet
// partition may have no message to do that for a long time.
func (c *claim) truncate(ctx context.Context, end int64) ports.Delivery {
	c.consumer.mu.Lock()
	expected := c.next
	end = min(end, expected)
	c.next, c.epoch, c.start = end, noEpoch, logStart{}
	c.consumer.mu.Unlock()

	c.consumer.warnOfGap(ctx, c.partition, expected, end)
	return ports.Delivery{Claim: c, Span: event.Span{Partition: c.partition, From: end, To: end, Rewritten: true}}
}

func (c *consumer) warnOfGap(ctx context.Context, p event.Partition, expected, resumedAt int64) {
	c.log.WarnContext(ctx, "offset out of range: the broker no longer has what followed it",
		"topic", p.Topic, "partition", p.Index, "offset", expected, "resumed_at", resumedAt)
}

func (c *claim) Revoked() bool {
	c.consumer.mu.Lock()
	defer c.consumer.mu.Unlock()
	return c.ended
}

func (c *claim) Commit(next int64) {
	c.whileHeld(func() { c.marked = next })
	c.consumer.wakeCommitter()
}

func (c *claim) Pause() {
	c.whileHeld(func() {
		c.paused = true
		c.consumer.client.PauseFetchPartitions(c.asMap())
	})
}

func (c *claim) Resume() {
	c.whileHeld(func() {
		c.paused = false
		c.consumer.client.ResumeFetchPartitions(c.asMap())
	})
}

func (c *claim) whileHeld(do func()) {
	c.consumer.mu.Lock()
	defer c.consumer.mu.Unlock()
	if !c.ended {
		do()
	}
}

func (c *claim) asMap() map[string][]int32 {
	return map[string][]int32{c.partition.Topic: {c.partition.Index}}
}

func (c *claim) mark() kgo.EpochOffset {
	if c.marked > c.epochSince {
		return kgo.EpochOffset{Epoch: c.epoch, Offset: c.marked}
	}
	return kgo.EpochOffset{Epoch: noEpoch, Offset: c.marked}
}
