package porttest

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// split polls two members until each holds one of two partitions, and returns
// the second's.
func split(ctx context.Context, t *testing.T, first, second *member) (moved event.Partition) {
	t.Helper()
	pollUntil(ctx, t, "each member holds one partition", func() bool {
		kept, taken := first.Positions(), second.Positions()
		for moved = range taken {
			_, both := kept[moved]
			return len(kept) == 1 && len(taken) == 1 && !both
		}
		return false
	}, first, second)
	return moved
}

func membersSharePartitions(ctx context.Context, t *testing.T, f BrokerFixture) {
	topic := f.NewTopic(2)
	f.publish(ctx, t, topic, spread)
	first := f.join(ctx, t, nil, topic)
	first.receive(ctx, t, spread)
	old := maps.Clone(first.claims)

	second := f.join(ctx, t, nil, topic)
	moved := split(ctx, t, first, second)
	if !old[moved].Revoked() {
		t.Error("the claim on a partition that moved away is not revoked")
	}
	old[moved].Commit(1)

	f.publish(ctx, t, topic, spread)
	bounds := f.bounds(ctx, t, topic)
	pollUntil(ctx, t, "both members have consumed their shares", func() bool { return consumed(bounds, first, second) }, first, second)

	second.leave(ctx, t)
	if claim := second.claims[moved]; claim == nil || !claim.Revoked() {
		t.Error("the second member had no delivery, or its claim outlived Close")
	}
	pollUntil(ctx, t, "the first member has taken over", func() bool { return consumed(bounds, first) }, first)
	first.leave(ctx, t)
	equal(t, "Committed, when only a revoked claim has called Commit", nil, f.committed(ctx, t, topic))
}

func pausedPartitionComesBack(ctx context.Context, t *testing.T, f BrokerFixture) {
	topic := f.NewTopic(2)
	f.publish(ctx, t, topic, spread)
	first := f.join(ctx, t, nil, topic)
	first.receive(ctx, t, spread)
	old := maps.Clone(first.claims)
	for _, claim := range old {
		claim.Pause()
	}

	second := f.join(ctx, t, nil, topic)
	moved := split(ctx, t, first, second)
	second.leave(ctx, t)
	consumeNews := func(what string) {
		t.Helper()
		f.publish(ctx, t, topic, spread)
		span := f.bounds(ctx, t, topic)[moved.Index]
		pollUntil(ctx, t, what, func() bool { return first.reached(span) }, first)
	}
	consumeNews("the partition that came back is consumed")
	if first.claims[moved] == old[moved] {
		t.Error("a new assignment has the claim of the old one")
	}

	old[moved].Pause()
	consumeNews("the partition is consumed, although its revoked claim has called Pause")
}

func rebalanceInterruptsResume(ctx context.Context, t *testing.T, f BrokerFixture) {
	topic := f.NewTopic(2)
	var blocked, interrupted atomic.Bool
	first := f.join(ctx, t, func(ctx context.Context, committed event.Positions) (event.Positions, error) {
		if blocked.Swap(true) {
			return committed, nil
		}
		<-ctx.Done()
		interrupted.Store(true)
		return nil, ctx.Err()
	}, topic)

	// One long Poll, so that nothing but the rebalance can end the wait.
	polling, stop := context.WithCancel(ctx)
	defer stop()
	poller := meanwhile(func() error {
		for {
			if _, err := first.Poll(polling, pollLimit); err != nil {
				return err
			}
		}
	})
	eventually(ctx, t, "Resume is called", blocked.Load)
	second := f.join(ctx, t, nil, topic)
	pollUntil(ctx, t, "the rebalance ends the context of Resume", interrupted.Load, second)
	stop()
	wantError(t, "Poll", poller(), context.Canceled)

	f.publish(ctx, t, topic, spread)
	bounds := f.bounds(ctx, t, topic)
	pollUntil(ctx, t, "both partitions are consumed", func() bool { return consumed(bounds, first, second) }, first, second)
}

func membersAreListed(ctx context.Context, t *testing.T, f BrokerFixture) {
	topic := f.NewTopic(2)
	list := func() []ports.Member {
		members, err := f.Broker.Members(ctx, groupOf(topic))
		must(t, "Members", err)
		return members
	}
	equal(t, "members of a group that never ran", 0, len(list()))

	first, second := f.join(ctx, t, nil, topic), f.join(ctx, t, nil, topic)
	pollUntil(ctx, t, "two members are listed, each with its id, its owner and a partition", func() bool {
		members := list()
		odd := func(m ports.Member) bool { return m.Partitions != 1 || m.Owner != testOwner }
		return len(members) == 2 && members[0].ID != members[1].ID && !slices.ContainsFunc(members, odd)
	}, first, second)
	first.leave(ctx, t)
	second.leave(ctx, t)
	eventually(ctx, t, "no member is listed", func() bool { return len(list()) == 0 })
}
