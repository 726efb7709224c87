package kafka

import (
	"cmp"
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	// commitSpacing lets a busy stream share one commit among several batches.
	commitSpacing = 50 * time.Millisecond
	commitRetry   = 500 * time.Millisecond
)

func (c *consumer) wakeCommitter() {
	select {
	case c.marked <- struct{}{}:
	default:
	}
}

// commitInBackground keeps the round trip to the coordinator off the store's path.
func (c *consumer) commitInBackground(ctx context.Context) {
	var failing bool
	for {
		select {
		case <-c.marked:
		case <-ctx.Done():
			return
		}
		pause, err := commitSpacing, c.commit(ctx)
		if err != nil {
			if !failing && ctx.Err() == nil && !isAny(err, kerr.RebalanceInProgress, kerr.IllegalGeneration) {
				c.log.WarnContext(ctx, "offsets are not committed yet", "error", err)
			}
			pause = commitRetry
			c.wakeCommitter()
		}
		failing = err != nil
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}

func (c *consumer) commit(ctx context.Context) error {
	c.committing.Lock()
	defer c.committing.Unlock()

	offsets, sent := map[string]map[int32]kgo.EpochOffset{}, map[*claim]int64{}
	c.mu.Lock()
	for key, held := range c.claims {
		if held.marked == held.committed {
			continue
		}
		if offsets[key.topic] == nil {
			offsets[key.topic] = map[int32]kgo.EpochOffset{}
		}
		offsets[key.topic][key.index], sent[held] = held.mark(), held.marked
	}
	c.mu.Unlock()
	if len(sent) == 0 {
		return nil
	}

	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	var failure error
	c.client.CommitOffsetsSync(ctx, offsets, func(_ *kgo.Client, _ *kmsg.OffsetCommitRequest, response *kmsg.OffsetCommitResponse, err error) {
		if failure = err; err != nil {
			return
		}
		for _, topic := range response.Topics {
			for _, p := range topic.Partitions {
				failure = cmp.Or(failure, kerr.ErrorForCode(p.ErrorCode))
			}
		}
	})
	if failure != nil {
		return failure
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for held, offset := range sent {
		held.committed = offset
	}
	return nil
}
