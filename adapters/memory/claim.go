package memory

import (
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

type claim struct {
	consumer *consumer
	log      *partitionLog

	next, committed int64
	// rewritten says that the claim was to start past the log's end, and that no
	// delivery has reported that yet.
	rewritten       bool
	paused, revoked bool
}

func newClaim(member *consumer, log *partitionLog, start int64) *claim {
	c := &claim{consumer: member, log: log, rewritten: start > log.end()}
	if start > 0 && !c.rewritten {
		c.next, c.committed = start, start
	}
	return c
}

func (c *claim) Revoked() bool {
	c.consumer.broker.mu.Lock()
	defer c.consumer.broker.mu.Unlock()
	return c.revoked
}

func (c *claim) Commit(next int64) {
	c.unlessRevoked(func() {
		c.committed = next
		c.consumer.group.commit(c.log.partition, next, c.consumer.owner)
	})
}

func (c *claim) Pause() { c.unlessRevoked(func() { c.paused = true }) }

func (c *claim) Resume() {
	c.unlessRevoked(func() {
		c.paused = false
		c.consumer.broker.wake()
	})
}

func (c *claim) unlessRevoked(fn func()) {
	c.consumer.broker.mu.Lock()
	defer c.consumer.broker.mu.Unlock()
	if !c.revoked {
		fn()
	}
}

// take delivers up to limit messages. The caller holds the broker's mutex.
func (c *claim) take(limit int) (ports.Delivery, bool) {
	removed := max(0, c.log.start-c.next)
	count := removed + min(c.log.end()-c.next-removed, int64(limit))
	if c.paused || count <= 0 {
		return ports.Delivery{}, false
	}
	span := event.Span{Partition: c.log.partition, From: c.next, To: c.next + count, Rewritten: c.rewritten}
	if c.rewritten {
		span.From = c.log.start
		removed = 0
	}
	c.next = span.To
	c.rewritten = false
	return ports.Delivery{Claim: c, Span: span, Messages: c.log.read(span.From, span.To), Removed: removed}, true
}
