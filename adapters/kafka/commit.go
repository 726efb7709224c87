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
		pause := commitSpacing
		err := c.commit(ctx)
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

	offsets := map[string]map[int32]kgo.EpochOffset{}
	sent := map[*claim]int64{}
	c.mu.Lock()
	for key, held := range c.claims {
		if held.marked == held.committed {
			continue
		}
		if offsets[key.topic] == nil {
			offsets[key.topic] = map[int32]kgo.EpochOffset{}
		}
		offsets[key.topic][key.index] = held.mark()
		sent[held] = held.marked
	}
	c.mu.Unlock()
	if len(sent) == 0 {
		return nil
	}

	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	var failure error
	c.client.CommitOffsetsSync(kgo.PreCommitFnContext(ctx, c.sign), offsets, func(_ *kgo.Client, _ *kmsg.OffsetCommitRequest, response *kmsg.OffsetCommitResponse, err error) {
		failure = err
		if err != nil {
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

func (c *consumer) sign(request *kmsg.OffsetCommitRequest) error {
	signature := signatureOf(c.sub.Owner)
	for _, topic := range request.Topics {
		for i := range topic.Partitions {
			topic.Partitions[i].Metadata = &signature
		}
	}
	return nil
}
