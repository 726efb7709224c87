package consume

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/observe"
	"github.com/pin-chessboard/pinsync/app/internal/retry"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// errRecreated means that a partition in hand is of a topic that was deleted since.
var errRecreated = errors.New("the topic was deleted and created again")

// resume starts each partition at the lower of the group's offset and the
// store's position. The first lets an operator go back; the second heals a
// store that was restored from a backup.
func (m *member[R]) resume(ctx context.Context, committed event.Positions) (start event.Positions, err error) {
	err = m.Reporter.Retry(ctx, m.Retry, func() error {
		stored, err := m.Progress.Store.Positions(ctx)
		if err != nil {
			return fmt.Errorf("read the stored positions: %w", err)
		}
		if start = committed; stored != nil {
			start = committed.Capped(stored)
		}
		if err := m.noteStarts(ctx, committed, stored); err != nil {
			return fmt.Errorf("note where the copy starts: %w", err)
		}
		return cmp.Or(m.loadOverruled(ctx, start), m.loadRejected(ctx, start, committed), m.skips.load(ctx, m.Book))
	})
	for partition, at := range start {
		if at < committed[partition] {
			m.Reporter.Log.WarnContext(ctx, "rewinding", observe.Partition(partition), "from", committed[partition], "to", at)
		}
	}
	return start, err
}

func (m *member[R]) loadOverruled(ctx context.Context, start event.Positions) error {
	all, err := m.Book.Overruled(ctx)
	if err != nil {
		return fmt.Errorf("read the overruled events: %w", err)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for partition, at := range start {
		for origin := range all {
			if origin.Topic == partition.Topic && origin.Partition == partition.Index && origin.Offset >= at {
				m.overruled[origin] = true
			}
		}
	}
	return nil
}

// loadRejected keeps a rewind that no operator asked for from storing the events that
// one has discarded, or replaced with a correction.
func (m *member[R]) loadRejected(ctx context.Context, start, committed event.Positions) error {
	if maps.Equal(start, committed) {
		return nil
	}
	resolved, err := m.Book.Resolutions(ctx)
	if err != nil {
		return fmt.Errorf("read the resolved letters: %w", err)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for origin, how := range resolved {
		if how != event.Discarded && how != event.Corrected {
			continue
		}
		for partition, at := range start {
			if origin.Topic == partition.Topic && origin.Partition == partition.Index && origin.Offset >= at && origin.Offset < committed[partition] {
				m.overruled[origin] = true
			}
		}
	}
	return nil
}

// watchPositions notices a restore, or a recreated topic, on partitions that have no
// traffic, and new skips. It ignores outages, which the watchers of the dependencies report.
func (m *member[R]) watchPositions(ctx context.Context) error {
	for retry.Sleep(ctx, m.CheckEvery) {
		_ = m.skips.load(ctx, m.Book)
		consumed := m.consumer.Positions()
		if stored, err := m.Progress.Store.Positions(ctx); err == nil && stored != nil {
			for partition, at := range consumed {
				if stored[partition] < at {
					return batch.ErrStoreBehind
				}
			}
		}
		// Before Kafka 3.1 a fetch carries no topic id, so the consumer cannot notice.
		bounds, _ := m.Source.Bounds(ctx, m.Broker)
		for partition := range consumed {
			if slices.ContainsFunc(bounds, func(b event.Span) bool {
				return b.Partition.Topic == partition.Topic && b.Partition.TopicID != partition.TopicID
			}) {
				return fmt.Errorf("%s: %w", partition.Topic, errRecreated)
			}
		}
	}
	return nil
}
