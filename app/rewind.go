package app

import (
	"context"
	"fmt"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// resume starts each partition at the lower of the group's offset and the
// store's position. The first lets an operator go back; the second heals a
// store that was restored from a backup.
func (s *Stream[R]) resume(ctx context.Context, committed event.Positions) (event.Positions, error) {
	var stored event.Positions
	err := s.persist(ctx, s.retry, func() (err error) {
		if stored, err = s.sink.positions(ctx); err != nil {
			return fmt.Errorf("read the stored positions: %w", err)
		}
		return nil
	})
	if err != nil || stored == nil {
		return committed, err
	}
	for partition, at := range committed {
		if stored[partition] < at {
			s.log.WarnContext(ctx, "rewinding", partitionAttr(partition), "from", at, "to", stored[partition])
		}
	}
	return committed.Capped(stored), nil
}

// watchPositions notices a restore on partitions that have no traffic.
func (s *Stream[R]) watchPositions(ctx context.Context, consumer ports.Consumer) error {
	for sleep(ctx, s.checkEvery) {
		consumed := consumer.Positions()
		stored, err := s.sink.positions(ctx)
		if err != nil || stored == nil {
			continue // the store's watcher reports an outage
		}
		for partition, at := range consumed {
			if stored[partition] < at {
				return errRewind
			}
		}
	}
	return nil
}
