package porttest

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// pollLimit is small, so that a claim has several deliveries.
const pollLimit = 5

type resumeFunc = func(context.Context, event.Positions) (event.Positions, error)

// member is a consumer whose every delivery is checked and remembered.
type member struct {
	ports.Consumer
	messages []event.Message
	// claims holds the latest claim on each partition, and next its last span's end.
	claims map[event.Partition]ports.Claim
	next   map[event.Partition]int64
	// removed adds up Delivery.Removed.
	removed int64
	left    bool
}

// join adds a member to the group of the first topic, until the test ends.
func (f BrokerFixture) join(ctx context.Context, t *testing.T, resume resumeFunc, topics ...string) *member {
	t.Helper()
	return f.joinAs(ctx, t, ports.Subscription{Group: groupOf(topics[0]), Topics: topics, Owner: testOwner, Resume: resume})
}

func (f BrokerFixture) joinAs(ctx context.Context, t *testing.T, sub ports.Subscription) *member {
	t.Helper()
	consumer, err := f.Broker.Subscribe(ctx, sub)
	must(t, "Subscribe", err)
	m := &member{Consumer: consumer, claims: map[event.Partition]ports.Claim{}, next: map[event.Partition]int64{}}
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
		defer cancel()
		m.leave(ctx, t)
	})
	return m
}

func (m *member) leave(ctx context.Context, t *testing.T) {
	t.Helper()
	if !m.left {
		m.left = true
		must(t, "Close", m.Close(ctx))
	}
}

// poll waits a while for deliveries.
func (m *member) poll(ctx context.Context, t *testing.T, wait time.Duration) {
	t.Helper()
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	deliveries, err := m.Poll(ctx, pollLimit)
	if !errors.Is(err, context.DeadlineExceeded) {
		must(t, "Poll", err)
	}
	before := len(m.messages)
	for _, delivery := range deliveries {
		m.note(t, delivery)
	}
	if count := len(m.messages) - before; count > pollLimit {
		t.Errorf("Poll gave %d messages, over its limit of %d", count, pollLimit)
	}
}

func (m *member) note(t *testing.T, d ports.Delivery) {
	t.Helper()
	p := d.Span.Partition
	if m.claims[p] == d.Claim && !d.Span.Rewritten && d.Span.From != m.next[p] {
		t.Errorf("a claim's span %+v does not follow on from offset %d", d.Span, m.next[p])
	}
	for _, message := range d.Messages {
		if message.Topic != p.Topic || message.Partition != p.Index || message.Offset < d.Span.From+d.Removed || message.Offset >= d.Span.To {
			t.Errorf("message %s is outside its span %+v", message.Origin(), d.Span)
		}
	}
	m.claims[p], m.next[p] = d.Claim, d.Span.To
	m.removed += d.Removed
	m.messages = append(m.messages, d.Messages...)
}

// receive polls until the member has had count messages in all.
func (m *member) receive(ctx context.Context, t *testing.T, count int) {
	t.Helper()
	pollUntil(ctx, t, "all messages are delivered", func() bool { return len(m.messages) >= count }, m)
}

// reached reports whether a claim that the member still holds has come to the end of span.
func (m *member) reached(span event.Span) bool {
	claim := m.claims[span.Partition]
	return claim != nil && !claim.Revoked() && m.next[span.Partition] == span.To
}

// consumed reports whether the members between them have reached the end of every span.
func consumed(spans []event.Span, members ...*member) bool {
	for _, span := range spans {
		reached := false
		for _, m := range members {
			reached = reached || m.reached(span)
		}
		if !reached {
			return false
		}
	}
	return true
}

func pollUntil(ctx context.Context, t *testing.T, what string, holds func() bool, members ...*member) {
	t.Helper()
	for !holds() {
		if ctx.Err() != nil {
			t.Fatalf("gave up waiting until %s", what)
		}
		for _, m := range members {
			m.poll(ctx, t, 2*glance)
		}
	}
}
