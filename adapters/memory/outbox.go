package memory

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// outbox holds a Store's committed events.
type outbox struct {
	enqueued    chan struct{}
	dispatching sync.Mutex

	mu      sync.Mutex
	entries []entry // in Seq order
	lastSeq int64
}

type entry struct {
	ports.Waiting
	enqueuedAt, heldUntil time.Time
	reason                string
}

func newEntries(events []event.Outgoing) []entry {
	now := time.Now()
	entries := make([]entry, len(events))
	for i, e := range events {
		if e.OccurredAt.IsZero() {
			e.OccurredAt = now
		}
		e.OccurredAt, e.Payload = e.OccurredAt.UTC().Truncate(time.Microsecond), slices.Clone(e.Payload)
		entries[i] = entry{Waiting: ports.Waiting{Outgoing: e, MessageID: uuid.New()}, enqueuedAt: now}
	}
	return entries
}

// Dispatch implements ports.Outbox.
func (o *outbox) Dispatch(ctx context.Context, limit int, send func(context.Context, []ports.Waiting) ports.Dispatched) (int, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	if !o.dispatching.TryLock() {
		return 0, nil
	}
	defer o.dispatching.Unlock()

	waiting := o.due(limit)
	if len(waiting) > 0 {
		o.settle(send(ctx, waiting))
	}
	return len(waiting), nil
}

// Enqueued implements ports.Outbox.
func (o *outbox) Enqueued() <-chan struct{} { return o.enqueued }

// Backlog implements ports.Outbox.
func (o *outbox) Backlog(ctx context.Context) (ports.Backlog, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	backlog := ports.Backlog{Events: int64(len(o.entries))}
	for _, e := range slices.Backward(o.entries) {
		backlog.Oldest = e.enqueuedAt
		if e.Failures > 0 {
			backlog.Failing++
			backlog.Reason = e.reason
		}
	}
	return backlog, ctx.Err()
}

// Waiting returns the events that no relay has published yet, oldest first.
func (o *outbox) Waiting() []event.Outgoing {
	o.mu.Lock()
	defer o.mu.Unlock()
	var events []event.Outgoing
	for _, e := range o.entries {
		e.Payload = slices.Clone(e.Payload)
		events = append(events, e.Outgoing)
	}
	return events
}

func (o *outbox) add(entries []entry) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, e := range entries {
		o.lastSeq++
		e.Seq = o.lastSeq
		o.entries = append(o.entries, e)
	}
	select {
	case o.enqueued <- struct{}{}:
	default: // A signal is waiting already.
	}
}

func (o *outbox) due(limit int) []ports.Waiting {
	o.mu.Lock()
	defer o.mu.Unlock()
	now := time.Now()
	held := map[uuid.UUID]bool{}
	for _, e := range o.entries {
		if e.heldUntil.After(now) {
			held[e.AggregateID] = true
		}
	}
	var waiting []ports.Waiting
	for _, e := range o.entries {
		if len(waiting) >= limit {
			break
		}
		if !held[e.AggregateID] {
			e.Payload = slices.Clone(e.Payload)
			waiting = append(waiting, e.Waiting)
		}
	}
	return waiting
}

func (o *outbox) settle(result ports.Dispatched) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, hold := range result.Held {
		i, found := slices.BinarySearchFunc(o.entries, hold.Seq, func(e entry, seq int64) int { return cmp.Compare(e.Seq, seq) })
		if found {
			e := &o.entries[i]
			e.Failures++
			e.heldUntil, e.reason = time.Now().Add(hold.For), hold.Reason
		}
	}
	sent := make(map[int64]bool, len(result.Sent))
	for _, seq := range result.Sent {
		sent[seq] = true
	}
	o.entries = slices.DeleteFunc(o.entries, func(e entry) bool { return sent[e.Seq] })
}
