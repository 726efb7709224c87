package replica

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/retry"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

const (
	// patience is how long a batch holds up saves while it waits or searches. It is well
	// below PostgreSQL's deadlock_timeout, so that in a deadlock the batch gives way.
	patience = 400 * time.Millisecond
	// commandWaits is how many waits a command sits through: about half a minute in all.
	commandWaits = 12
)

// patienceAfter grows from the second failed wait on, so that long transactions cannot starve a write.
func patienceAfter(waits int) time.Duration {
	return retry.Backoff{Min: patience, Max: 16 * patience}.After(waits - 1)
}

// atomically runs a transaction that gives up on a lock after lockWait, if the store can.
func (h *Handler) atomically(ctx context.Context, lockWait time.Duration, fn func(context.Context, ports.Tx) error) error {
	return h.Store.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error {
		if locker, ok := tx.(ports.FairLocker); ok {
			if err := locker.LimitLockWaits(ctx, lockWait); err != nil {
				return err
			}
		}
		return fn(ctx, tx)
	})
}

// writePatiently is write for a command, which has no loop to try again for it.
func (h *Handler) writePatiently(ctx context.Context, events []*Event, opts options) (result batch.Result, err error) {
	err = h.retryLockWaits(ctx, func(lockWait time.Duration) (err error) {
		opts.lockWait = lockWait
		result, err = h.write(ctx, events, opts)
		opts.checkAllMarks = true
		return err
	})
	return result, err
}

// retryLockWaits repeats try while it gives up on a lock, and lets saves through in between.
// Its patience grows slowly, since a whole batch is locked meanwhile.
func (h *Handler) retryLockWaits(ctx context.Context, try func(lockWait time.Duration) error) error {
	for waits := 0; ; waits++ {
		err := try(patienceAfter(waits / 3))
		if !errors.Is(err, ports.ErrLockWait) || waits == commandWaits {
			return err
		}
		if h.Reporter.Retrying(ctx, err, time.Second); !retry.Sleep(ctx, time.Second) {
			return ctx.Err()
		}
	}
}

// blockedEvents remembers, for each partition, the last event that gave up on a lock in
// a batch of its own. Such an event holds no other record, and so may wait longer.
type blockedEvents struct {
	mu   sync.Mutex
	last map[event.Origin]blockedEvent // by topic and partition alone
}

type blockedEvent struct {
	offset int64
	waits  int
}

func partitionOf(e *Event) event.Origin {
	return event.Origin{Topic: e.Message.Topic, Partition: e.Message.Origin().Partition}
}

func (b *blockedEvents) waitsOf(events []*Event) int {
	if len(events) != 1 {
		return 0
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if last := b.last[partitionOf(events[0])]; last.offset == events[0].Message.Offset {
		return last.waits
	}
	return 0
}

func (b *blockedEvents) note(events []*Event, waits int) {
	if len(events) != 1 {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.last == nil {
		b.last = map[event.Origin]blockedEvent{}
	}
	b.last[partitionOf(events[0])] = blockedEvent{events[0].Message.Offset, waits}
}
