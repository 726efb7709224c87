package consume

import (
	"context"
	"fmt"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/observe"
	"github.com/pin-chessboard/pinsync/app/internal/retry"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// resume starts each partition at the lower of the group's offset and the
// store's position. The first lets an operator go back; the second heals a
// store that was restored from a backup.
func (l *Loop[R]) resume(ctx context.Context, committed event.Positions) (event.Positions, error) {
	var stored event.Positions
	err := l.Reporter.Retry(ctx, l.Retry, func() (err error) {
		if stored, err = l.Progress.Positions(ctx); err != nil {
			return fmt.Errorf("read the stored positions: %w", err)
		}
		return nil
	})
	if err != nil || stored == nil {
		return committed, err
	}
	for partition, at := range committed {
		if stored[partition] < at {
			l.Reporter.Log.WarnContext(ctx, "rewinding", observe.Partition(partition), "from", at, "to", stored[partition])
		}
	}
	return committed.Capped(stored), nil
}

// watchPositions notices a restore on partitions that have no traffic.
func (l *Loop[R]) watchPositions(ctx context.Context, consumer ports.Consumer) error {
	for retry.Sleep(ctx, l.CheckEvery) {
		consumed := consumer.Positions()
		stored, err := l.Progress.Positions(ctx)
		if err != nil || stored == nil {
			continue // the store's watcher reports an outage
		}
		for partition, at := range consumed {
			if stored[partition] < at {
				return batch.ErrStoreBehind
			}
		}
	}
	return nil
}
