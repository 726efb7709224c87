package ports

import (
	"context"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// Outbox holds committed events until the broker has them.
type Outbox interface {
	// Dispatch gives send the oldest waiting events, at most limit and in order,
	// then deletes and holds as send says, and returns how many it gave. It leaves
	// out every event of an aggregate that has one on hold. Only one Dispatch runs
	// at a time across all instances; the others return 0 at once. It does not
	// call send with nothing, and send must return when its context ends.
	Dispatch(ctx context.Context, limit int, send func(context.Context, []Waiting) Dispatched) (int, error)

	// Enqueued signals that this process has committed events, so that a relay
	// need not wait for its next poll.
	Enqueued() <-chan struct{}

	OutboxBacklog
	Registry
}

// OutboxBacklog tells what waits in an outbox.
type OutboxBacklog interface {
	Backlog(ctx context.Context) (Backlog, error)
}

// Waiting is an event in the outbox.
type Waiting struct {
	event.Outgoing
	Seq int64
	// MessageID is given once, so it is the same in every resend.
	MessageID [16]byte
	// Failures counts the times that the event was put on hold.
	Failures int
}

// Dispatched is what became of waiting events. Those in neither list go on waiting.
type Dispatched struct {
	// Sent lists the Seq of each event that the broker acknowledged.
	Sent []int64
	Held []Hold
}

// Hold keeps an event, and the later ones of its aggregate, back for a while.
type Hold struct {
	Seq    int64
	For    time.Duration
	Reason string
}

// Backlog describes what waits in an outbox.
type Backlog struct {
	Events int64
	// Oldest is when the oldest was enqueued, or zero.
	Oldest time.Time
	// Failing counts the events that have been put on hold, and Reason is that of
	// the oldest.
	Failing int64
	Reason  string
}
