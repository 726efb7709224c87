package consume

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// errRecreated means that a partition in hand is of a topic that was deleted since.
var errRecreated = errors.New("the topic was deleted and created again")

// resume starts each partition at the lower of the group's offset and the
// store's position. The first lets an operator go back; the second heals a
// store that was restored from a backup.
func (m *member[R]) resume(ctx context.Context, committed event.Positions) (start event.Positions, err error) {
	err = m.Reporter.Retry(ctx, m.Retry, func() error {
		stored, err := m.State.Positions(ctx)
		if err != nil {
			return fmt.Errorf("read the stored positions: %w", err)
		}
		start = committed.Capped(stored)
		if err := m.recordStarts(ctx, committed, stored); err != nil {
			return fmt.Errorf("note where the copy starts: %w", err)
		}
		if _, err := m.decisions.locate(ctx, start); err != nil {
			return err
		}
		return m.Handler.Resume(ctx, start, stored)
	})
	for partition, at := range start {
		if at < committed[partition] {
			m.Reporter.Log.WarnContext(ctx, "rewinding", task.PartitionAttr(partition), "from", committed[partition], "to", at)
		}
	}
	return start, err
}

// recordStarts records where the copy begins in the assigned partitions that are new to it.
func (m *member[R]) recordStarts(ctx context.Context, committed, stored event.Positions) error {
	starts, err := m.State.Entries(ctx, ledger.Start)
	if err != nil {
		return err
	}
	begun := ledger.WithStarts(stored, starts)
	isNew := map[event.Partition]bool{}
	topics := map[string]bool{}
	for partition := range committed {
		if _, ok := begun[partition]; !ok {
			isNew[partition] = true
			topics[partition.Topic] = true
		}
	}

	var entries []ledger.Entry
	for topic := range topics {
		all, err := m.source.Log.Bounds(ctx, topic)
		if err != nil {
			return err
		}
		for _, bounds := range all {
			if isNew[bounds.Partition] {
				entries = append(entries, ledger.StartAt(bounds, committed[bounds.Partition]))
			}
		}
	}
	return m.State.Record(ctx, entries...)
}

// recordLoss enters in the ledger what the copy lacks of the offsets that retention
// has removed. That must come before the position passes them, and hides them.
func (m *member[R]) recordLoss(ctx context.Context, removed event.Span) error {
	losses, err := m.State.Losses(ctx, removed)
	if err != nil {
		return err
	}
	for _, span := range losses.Fresh {
		if err := m.State.Record(ctx, ledger.Lose(span)); err != nil {
			return fmt.Errorf("record a loss: %w", err)
		}
		m.Reporter.Lost(ctx, span)
	}
	return nil
}

// watchPositions notices a restore, or a recreated topic, on partitions that have no
// traffic, and new decisions. It ignores outages, which the watchers of the dependencies report.
func (m *member[R]) watchPositions(ctx context.Context) error {
	for task.AwaitRound(ctx, m.CheckEvery) {
		round := task.InRound(ctx, m.CheckEvery)
		consumed := m.consumer.Positions()
		_ = m.decisions.check(round, consumed)
		if m.storeIsBehind(round, consumed) && m.storeIsBehind(ctx, consumed) {
			return batch.ErrStoreBehind
		}
		_ = m.Handler.Refresh(round, consumed)
		// Before Kafka 3.1 a fetch carries no topic id, so the consumer cannot notice.
		bounds, _ := m.source.Bounds(ctx)
		for partition := range consumed {
			succeeds := func(b event.Span) bool {
				return b.Partition.Topic == partition.Topic && b.Partition.TopicID != partition.TopicID
			}
			if slices.ContainsFunc(bounds, succeeds) {
				return fmt.Errorf("%s: %w", partition.Topic, errRecreated)
			}
		}
	}
	return nil
}

func (m *member[R]) storeIsBehind(ctx context.Context, consumed event.Positions) bool {
	stored, err := m.State.Positions(ctx)
	return err == nil && !maps.Equal(consumed.Capped(stored), consumed)
}
