package kafka

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/pin-chessboard/pinsync/ports"
)

var errOversizeGone = errors.New("retention removed the record batch that was refused")

// oversizeError refuses a record batch that inflates past Config.MaxBatchBytes.
type oversizeError struct {
	partition   int32
	offset, end int64
	limit       int
}

func newOversizeError(batch *kgo.ErrDecompressTooLarge, limit int) oversizeError {
	return oversizeError{partition: batch.Partition, offset: batch.Offset, end: batch.NextOffset, limit: limit}
}

func (e oversizeError) Error() string {
	return fmt.Sprintf("partition %d: the record batch at offset %d inflates to more than %d bytes; "+
		"to read it, raise PINSYNC_KAFKA_MAX_BATCH_BYTES (kafka.Config.MaxBatchBytes)", e.partition, e.offset, e.limit)
}

func (oversizeError) Unwrap() error { return ports.ErrTooLarge }

// remindOfOversize keeps the refused batches in the log. The client tells of one once,
// and then fetches no more of its partition until that is assigned again.
func (c *consumer) remindOfOversize(ctx context.Context) error {
	for held, refusal := range c.oversize {
		var passed bool
		held.whileHeld(func() { passed = held.next >= refusal.end })
		switch {
		case held.Revoked():
			delete(c.oversize, held)
		case passed:
			return topicError(held.partition.Topic, errOversizeGone)
		default:
			c.complain(ctx, claimKey{held.partition.Topic, held.partition.Index}, refusal)
		}
	}
	return nil
}
