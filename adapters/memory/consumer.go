package memory

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

var errClosed = errors.New("memory: the consumer is closed")

type consumer struct {
	id     string
	broker *Broker
	group  *group
	owner  definition.Owner
	topics []string
	resume func(context.Context, event.Positions) (event.Positions, error)

	// assigned partitions become claims once Poll has asked where to start.
	assigned []*partitionLog
	claims   []*claim
	// interrupt ends a call of resume that is under way.
	interrupt context.CancelFunc
	// polls rotates the first claim served, so that a busy one starves no other.
	polls  int
	closed bool
}

func (c *consumer) Poll(ctx context.Context, limit int) ([]ports.Delivery, error) {
	for ctx.Err() == nil {
		if err := c.claimAssigned(ctx); err != nil {
			return nil, err
		}
		deliveries, changed := c.take(limit)
		if len(deliveries) > 0 {
			return deliveries, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

func (c *consumer) Positions() event.Positions {
	c.broker.mu.Lock()
	defer c.broker.mu.Unlock()
	positions := make(event.Positions, len(c.claims))
	for _, claim := range c.claims {
		positions[claim.log.partition] = claim.committed
	}
	return positions
}

// Share has no limit to give, since the broker holds every message anyway.
func (*consumer) Share() int { return math.MaxInt }

func (c *consumer) Close(context.Context) error {
	c.broker.mu.Lock()
	defer c.broker.mu.Unlock()
	if !c.closed {
		c.closed = true
		c.broker.leave(c)
	}
	return nil
}

// claimAssigned claims the assigned partitions, unless ctx or a rebalance ends
// the wait for resume.
func (c *consumer) claimAssigned(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	starts, err := c.committedOfAssigned(cancel)
	if err != nil || len(starts) == 0 {
		return err
	}
	if c.resume != nil {
		starts, err = c.resume(ctx, starts)
	}

	c.broker.mu.Lock()
	defer c.broker.mu.Unlock()
	select {
	case <-ctx.Done():
		return nil
	default:
	}
	if err != nil {
		return fmt.Errorf("resume: %w", err)
	}
	for _, log := range c.assigned {
		start := starts[log.partition]
		c.claims = append(c.claims, newClaim(c, log, start))
		if start > 0 && start == c.group.committed[log.partition] {
			c.group.commit(log.partition, start, c.owner)
		}
	}
	c.assigned = nil
	return nil
}

func (c *consumer) committedOfAssigned(interrupt context.CancelFunc) (event.Positions, error) {
	c.broker.mu.Lock()
	defer c.broker.mu.Unlock()
	if c.closed {
		return nil, errClosed
	}
	c.interrupt = interrupt
	committed := make(event.Positions, len(c.assigned))
	for _, log := range c.assigned {
		committed[log.partition] = c.group.committed[log.partition]
	}
	return committed, nil
}

// take returns what can be delivered now, and a channel that is closed when it
// is worth trying again.
func (c *consumer) take(limit int) ([]ports.Delivery, <-chan struct{}) {
	c.broker.mu.Lock()
	defer c.broker.mu.Unlock()
	if c.closed || len(c.assigned) > 0 {
		now := make(chan struct{})
		close(now)
		return nil, now
	}
	c.polls++
	var deliveries []ports.Delivery
	for i := range c.claims {
		if delivery, ok := c.claims[(c.polls+i)%len(c.claims)].take(limit); ok {
			deliveries = append(deliveries, delivery)
			limit -= len(delivery.Messages)
		}
	}
	return deliveries, c.broker.changed
}

// revoke takes away all partitions. The caller holds the broker's mutex.
func (c *consumer) revoke() {
	for _, claim := range c.claims {
		claim.revoked = true
	}
	c.assigned, c.claims = nil, nil
	if c.interrupt != nil {
		c.interrupt()
	}
}
