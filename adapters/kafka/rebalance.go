package kafka

import (
	"context"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/domain/event"
)

type claimKey struct {
	topic string
	index int32
}

type assignment = map[string]map[int32]kgo.Offset

// assigned lets the subscriber choose where to start, and opens the claims.
func (c *consumer) assigned(ctx context.Context, offsets assignment) (assignment, error) {
	committed, err := c.identify(ctx, offsets)
	if err != nil {
		return nil, err
	}
	start := committed
	if c.sub.Resume != nil && len(committed) > 0 {
		start, err = c.sub.Resume(ctx, committed)
		if err != nil {
			return nil, err
		}
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	for p, was := range committed {
		at := start[p]
		held := &claim{consumer: c, partition: p, next: at, marked: at, committed: at, epoch: noEpoch}
		switch {
		case at == 0:
			offsets[p.Topic][p.Index] = kgo.NewOffset().AtStart()
		case at != was:
			offsets[p.Topic][p.Index] = kgo.NewOffset().At(at)
		default:
			// Committing it again signs it, or a quiet partition would keep another's name for ever.
			held.epoch = offsets[p.Topic][p.Index].EpochOffset().Epoch
			held.committed = -1
			c.wakeCommitter()
		}
		key := claimKey{p.Topic, p.Index}
		c.release(key)
		c.claims[key] = held
	}
	return offsets, nil
}

// identify adds topic ids to the group's offsets.
func (c *consumer) identify(ctx context.Context, offsets assignment) (event.Positions, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	committed := event.Positions{}
	for topic, partitions := range offsets {
		described, err := describe(ctx, c.client, topic)
		if err != nil {
			return nil, topicError(topic, err)
		}
		for index, offset := range partitions {
			committed[event.Partition{Topic: topic, TopicID: described.TopicID, Index: index}] = max(offset.EpochOffset().Offset, 0)
		}
	}
	return committed, nil
}

// revoked commits what is stored and does not wait for what is not: the next
// owner reads that again, and the store takes it once.
func (c *consumer) revoked(ctx context.Context, client *kgo.Client, partitions map[string][]int32) {
	if len(partitions) == 0 {
		return
	}
	if err := c.commit(ctx); err != nil && ctx.Err() == nil {
		c.log.WarnContext(ctx, "offsets were not committed before a rebalance; their events will come again", "error", err)
	}
	c.lost(ctx, client, partitions)
}

func (c *consumer) lost(_ context.Context, _ *kgo.Client, partitions map[string][]int32) {
	c.committing.Lock()
	defer c.committing.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	for topic, indexes := range partitions {
		for _, index := range indexes {
			c.release(claimKey{topic, index})
		}
	}
}

// release ends a claim and its pause, which the client would keep. It needs c.mu.
func (c *consumer) release(key claimKey) {
	if held := c.claims[key]; held != nil {
		held.ended = true
		delete(c.claims, key)
		c.client.ResumeFetchPartitions(held.asMap())
	}
}

func (c *consumer) claim(key claimKey) *claim {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.claims[key]
}
