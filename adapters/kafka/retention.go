package kafka

import (
	"context"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// startsEvery is how often a consumer asks where its partitions start. It is also the
// time that a fetch has to arrive, if the broker answered it just before it deleted.
const startsEvery = time.Second

// logStart is a partition's start, as it was first seen beyond a claim's position.
type logStart struct {
	offset int64
	seen   time.Time
	// drainedAt, unless 0, is what consumer.polled will be once the client has handed
	// over all that it had fetched by then.
	drainedAt int64
}

// watchStarts tells the claims when retention has passed them. The client skips such
// offsets in silence, so without this only a later message would show the gap.
func (c *consumer) watchStarts(ctx context.Context, b *Broker) {
	for {
		select {
		case <-time.After(startsEvery):
			c.noteStarts(ctx, b)
		case <-ctx.Done():
			return
		}
	}
}

// noteStarts ignores failures: it runs again soon, and fetching reports an outage.
func (c *consumer) noteStarts(ctx context.Context, b *Broker) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	starts, _ := b.admin.ListStartOffsets(ctx, c.sub.Topics...)
	for topic, partitions := range starts {
		for index, start := range partitions {
			held := c.claim(claimKey{topic, index})
			if start.Err != nil || held == nil || !held.newlyPassedBy(start.Offset) {
				continue
			}
			// Offsets are listed by name, which may be a new topic's by now.
			if described, err := describe(ctx, b.client, topic); err == nil && described.TopicID == held.partition.TopicID {
				held.whileHeld(func() { held.start = logStart{offset: start.Offset, seen: time.Now()} })
			}
		}
	}
}

func (c *claim) newlyPassedBy(start int64) (passed bool) {
	c.whileHeld(func() { passed = c.start.offset <= c.next && c.next < start })
	return passed
}

// removals moves each claim that retention has passed to its log's start, once none of
// the offsets between can still be in the client's buffer, which is first in, first out.
func (c *consumer) removals(ctx context.Context) (deliveries []ports.Delivery) {
	c.mu.Lock()
	for _, held := range c.claims {
		start := &held.start
		if held.paused || start.offset <= held.next || time.Since(start.seen) < startsEvery {
			continue
		}
		buffered := c.client.BufferedFetchRecords()
		if start.drainedAt == 0 {
			start.drainedAt = c.polled + buffered
		}
		if buffered > 0 && c.polled < start.drainedAt {
			continue
		}
		span := event.Span{Partition: held.partition, From: held.next, To: start.offset}
		held.next, held.epoch = span.To, noEpoch
		deliveries = append(deliveries, ports.Delivery{Claim: held, Span: span, Removed: span.To - span.From})
	}
	c.mu.Unlock()

	for _, d := range deliveries {
		if d.Span.From > 0 {
			c.warnOfGap(ctx, d.Span.Partition, d.Span.From, d.Span.To)
		}
	}
	return deliveries
}
