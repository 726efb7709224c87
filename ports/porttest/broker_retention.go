package porttest

import (
	"context"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// RetentionFixture is a broker under test whose messages can be made to expire.
type RetentionFixture struct {
	BrokerFixture
	// Expire deletes the offsets of a partition that are below before.
	Expire func(partition event.Partition, before int64)
}

// Retention checks what a ports.Broker says of offsets that retention has deleted.
func Retention(t *testing.T, open func(t *testing.T) RetentionFixture) {
	t.Helper()
	run(t, open, []rule[RetentionFixture]{
		{"Bounds and Read pass over removed offsets", logPassesRemoved},
		{"a delivery counts the removed offsets before its messages", removedBeforeMessages},
		{"removed offsets are told of with no message after them", removedWithNoMessage},
		{"offsets that were removed during a pause are told of after it", removedDuringPause},
	})
}

// expired returns a partition that was given count messages, and has lost those below before.
func (f RetentionFixture) expired(ctx context.Context, t *testing.T, count int, before int64) event.Partition {
	t.Helper()
	topic := f.NewTopic(1)
	f.publish(ctx, t, topic, count)
	p := f.bounds(ctx, t, topic)[0].Partition
	f.Expire(p, before)
	return p
}

func logPassesRemoved(ctx context.Context, t *testing.T, f RetentionFixture) {
	p := f.expired(ctx, t, 6, 4)
	equal(t, "Bounds", []event.Span{{Partition: p, From: 4, To: 6}}, f.bounds(ctx, t, p.Topic))
	equal(t, "offsets read from 1", []int64{4, 5}, offsetsOf(f.read(ctx, t, event.Span{Partition: p, From: 1, To: 6})))
	equal(t, "messages read from 1 to 3", 0, len(f.read(ctx, t, event.Span{Partition: p, From: 1, To: 3})))
}

func removedBeforeMessages(ctx context.Context, t *testing.T, f RetentionFixture) {
	p := f.expired(ctx, t, 20, 8)
	for start, removed := range map[int64]int64{0: 8, 3: 5, 8: 0} {
		resume, _ := startAt(start)
		m := f.join(ctx, t, resume, p.Topic)
		m.receive(ctx, t, 12)
		equal(t, "offsets removed", removed, m.removed)
		m.leave(ctx, t)
	}
}

func removedWithNoMessage(ctx context.Context, t *testing.T, f RetentionFixture) {
	p := f.expired(ctx, t, 8, 8)
	m := f.join(ctx, t, nil, p.Topic)
	pollUntil(ctx, t, "a span ends at the log's start", func() bool { return m.next[p] == 8 }, m)
	f.publish(ctx, t, p.Topic, 1)
	m.receive(ctx, t, 1)
	equal(t, "offsets removed", 8, m.removed)
}

func removedDuringPause(ctx context.Context, t *testing.T, f RetentionFixture) {
	p := f.expired(ctx, t, 2, 0)
	m := f.join(ctx, t, nil, p.Topic)
	m.receive(ctx, t, 2)
	m.claims[p].Pause()
	f.publish(ctx, t, p.Topic, 7)
	f.Expire(p, 9)
	m.poll(ctx, t, grace)
	equal(t, "the offset that a paused partition has come to", 2, m.next[p])

	m.claims[p].Resume()
	pollUntil(ctx, t, "a span ends at the log's start", func() bool { return m.next[p] == 9 }, m)
	equal(t, "offsets delivered or removed", 9, int64(len(m.messages))+m.removed)
}
