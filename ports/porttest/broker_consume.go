package porttest

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
)

func newGroupReadsAll(ctx context.Context, t *testing.T, f BrokerFixture) {
	topics := []string{f.NewTopic(3), f.NewTopic(1)}
	slices.Sort(topics)
	f.publish(ctx, t, topics[0], spread)
	m := f.join(ctx, t, nil, topics...)
	m.receive(ctx, t, spread)
	f.publish(ctx, t, topics[1], spread)
	m.receive(ctx, t, 2*spread)

	bounds := append(f.bounds(ctx, t, topics[0]), f.bounds(ctx, t, topics[1])...)
	slices.SortStableFunc(m.messages, func(a, b event.Message) int {
		return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Partition, b.Partition))
	})
	equal(t, "messages from Poll, against Read", f.read(ctx, t, bounds...), m.messages)
	if !consumed(bounds, m) {
		t.Errorf("deliveries ended at %v, want the partitions and ends of %v", m.next, bounds)
	}
}

func pollEndsWithContext(ctx context.Context, t *testing.T, f BrokerFixture) {
	topic := f.NewTopic(1)
	m := f.join(ctx, t, nil, topic)
	f.publish(ctx, t, topic, 1)
	m.receive(ctx, t, 1)

	brief, cancel := context.WithTimeout(ctx, glance)
	defer cancel()
	_, err := m.Poll(brief, pollLimit)
	wantError(t, "Poll with nothing to deliver", err, context.DeadlineExceeded)

	f.publish(ctx, t, topic, 1)
	m.receive(ctx, t, 2)
	equal(t, "offsets delivered", []int64{0, 1}, offsetsOf(m.messages))
}

func onlyCommitMovesOffset(ctx context.Context, t *testing.T, f BrokerFixture) {
	topic := f.NewTopic(1)
	f.publish(ctx, t, topic, 6)
	p := f.bounds(ctx, t, topic)[0].Partition
	equal(t, "Committed of a group that never ran", nil, f.committed(ctx, t, topic))

	first := f.join(ctx, t, nil, topic)
	first.receive(ctx, t, 6)
	equal(t, "Committed before any Commit", nil, f.committed(ctx, t, topic))
	equal(t, "Positions before any Commit", event.Positions{p: 0}, first.Positions())

	first.claims[p].Commit(2)
	equal(t, "Positions after Commit", event.Positions{p: 2}, first.Positions())
	eventually(ctx, t, "the group's offset follows Commit", func() bool { return f.committed(ctx, t, topic)[p] == 2 })

	first.claims[p].Commit(4)
	first.leave(ctx, t)
	equal(t, "Committed after Close", event.Positions{p: 4}, f.committed(ctx, t, topic))

	second := f.join(ctx, t, nil, topic)
	second.receive(ctx, t, 2)
	equal(t, "offsets delivered to the next member", []int64{4, 5}, offsetsOf(second.messages))
	equal(t, "Positions of the next member", event.Positions{p: 4}, second.Positions())
}

// startAt returns a Resume that starts at offset, and the first offsets that it is given.
func startAt(offset int64) (resumeFunc, <-chan event.Positions) {
	given := make(chan event.Positions, 1)
	return func(_ context.Context, committed event.Positions) (event.Positions, error) {
		select {
		case given <- maps.Clone(committed):
		default:
		}
		starts := event.Positions{}
		for p := range committed {
			starts[p] = offset
		}
		return starts, nil
	}, given
}

func resumeChoosesStart(ctx context.Context, t *testing.T, f BrokerFixture) {
	topic := f.NewTopic(1)
	f.publish(ctx, t, topic, 4)
	p := f.bounds(ctx, t, topic)[0].Partition

	for _, step := range []struct {
		committed, start int64
		want             []int64
	}{
		{committed: 0, start: 0, want: []int64{0, 1, 2, 3}},
		{committed: 4, start: 2, want: []int64{2, 3}},
	} {
		resume, given := startAt(step.start)
		m := f.join(ctx, t, resume, topic)
		m.receive(ctx, t, len(step.want))
		if len(given) == 0 {
			t.Fatal("messages were delivered without a call of Resume")
		}
		equal(t, "offsets given to Resume", event.Positions{p: step.committed}, <-given)
		equal(t, "offsets delivered", step.want, offsetsOf(m.messages))
		equal(t, "Positions", event.Positions{p: step.start}, m.Positions())
		m.claims[p].Commit(4)
		m.leave(ctx, t)
	}
}

func outOfRangeMeansStart(ctx context.Context, t *testing.T, f BrokerFixture) {
	topic := f.NewTopic(1)
	f.publish(ctx, t, topic, 3)
	resume, _ := startAt(1000)
	m := f.join(ctx, t, resume, topic)
	m.receive(ctx, t, 3)
	equal(t, "offsets delivered", []int64{0, 1, 2}, offsetsOf(m.messages))
}

func pausedPartitionWaits(ctx context.Context, t *testing.T, f BrokerFixture) {
	topic := f.NewTopic(2)
	f.publish(ctx, t, topic, spread)
	m := f.join(ctx, t, nil, topic)
	m.receive(ctx, t, spread)
	before := f.bounds(ctx, t, topic)[0]

	m.claims[before.Partition].Pause()
	f.publish(ctx, t, topic, spread)
	bounds := f.bounds(ctx, t, topic)
	pollUntil(ctx, t, "the other partition is consumed", func() bool { return m.reached(bounds[1]) }, m)
	m.poll(ctx, t, grace)
	equal(t, "the offset that a paused partition has come to", before.To, m.next[before.Partition])

	m.claims[before.Partition].Resume()
	pollUntil(ctx, t, "the resumed partition is consumed", func() bool { return m.reached(bounds[0]) }, m)
	equal(t, "messages delivered", 2*spread, len(m.messages))
}
