package consume

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// narrowAfter is how many failures pass before a partition's own events are suspected.
const narrowAfter = 4

// failure says how a batch failed.
type failure struct {
	// lockWait is that of a store which is well, but has a row that someone holds.
	lockWait bool
	// ownFault may be that of an event: the store answers, yet does not take the batch.
	ownFault bool
	// wantsMore says that only other events can show whether one of the batch is at fault.
	wantsMore bool
	// shared says that other partitions were in the batch.
	shared bool
}

// fail puts a failed batch back, and reports where it is in the log.
func (m *member[R]) fail(ctx context.Context, q *queue[R], a attempt[R]) {
	concerned := a.parts
	storeDown := m.Gate.Last() == nil || errors.Is(a.err, ports.ErrUnavailable) || errors.Is(a.err, ports.ErrNotMigrated)
	f := failure{lockWait: errors.Is(a.err, ports.ErrLockWait), ownFault: !storeDown}
	f.wantsMore = storeDown && errors.Is(a.err, event.ErrRefusesAll)
	if errors.Is(a.err, errDeadLetterWrite) {
		concerned = slices.DeleteFunc(slices.Clone(a.parts), func(p *part[R]) bool { return len(p.needLetters()) == 0 })
	}
	if errors.Is(a.err, errDeadLetterWrite) || errors.Is(a.err, errFetch) {
		f = failure{}
	}
	wait := q.failed(a.parts, concerned, f, time.Now())

	var (
		spans  []event.Span
		events []*source.Event[R]
	)
	for _, p := range concerned {
		spans = append(spans, p.span)
		events = append(events, p.events...)
	}
	m.failure.Store(new(fmt.Errorf("%s failed: %w", task.Spans(spans), a.err)))
	attrs := []any{"offsets", task.Spans(spans)}
	if len(events) == 1 && !f.lockWait && q.suspected(concerned[0].claim) {
		attrs = append(attrs, "hint", event.Suspect{Stream: m.source.Name, Origin: events[0].Message.Origin()})
	}
	m.Reporter.Retrying(ctx, a.err, wait, attrs...)
}

// retryState is kept for a partition from a failed batch until the partition has no events waiting.
// Each has its own backoff. If the fault may be one event's, the partition's batches
// are halved until that event stands alone, so that those before it are stored, it holds
// no lock of theirs, and the log can name it.
type retryState struct {
	failures int
	// blocked keeps it out of batches until retryAt.
	blocked bool
	retryAt time.Time
	// readsOn has it polled until it brings more events.
	readsOn bool
	// suspected keeps it apart from other partitions, and limit, unless 0, bounds its next batch.
	suspected bool
	limit     int
	// lockWaits counts how often its first event has given up on a lock in a batch of its own.
	lockWaits int
}

// fail notes a failed batch that had so many of the partition's events, and returns
// the wait until the next.
func (s *retryState) fail(f failure, events int, backoff event.Backoff) time.Duration {
	s.suspected = f.lockWait || f.ownFault && s.failures >= narrowAfter
	narrowing := s.suspected && (f.shared || events > 1)
	if narrowing && !f.shared {
		s.limit = events / 2
	}
	switch {
	case narrowing && f.lockWait:
		return 0
	case narrowing:
		return backoff.After(0)
	}
	s.failures++
	if f.lockWait {
		s.lockWaits++
		return backoff.After(min(s.failures-1, 2)) // a lock may be let go at any moment
	}
	return backoff.After(s.failures - 1)
}

// lockWaits returns a batch's batch.Batch.LockWaits. Only a lone event may wait longer,
// since it holds no other record meanwhile.
func (q *queue[R]) lockWaits(parts []*part[R]) int {
	state := q.failing[parts[0].claim]
	if state == nil || len(parts) > 1 || len(parts[0].offsets) > 1 {
		return 0
	}
	return state.lockWaits
}

// failed puts a batch back, blocks the partitions concerned, and returns the time
// until the first of them is tried again.
func (q *queue[R]) failed(parts, concerned []*part[R], f failure, now time.Time) time.Duration {
	q.parts = slices.Concat(parts, q.parts)
	for _, p := range parts {
		delete(q.busy, p.claim)
	}
	events := map[ports.Claim]int{}
	for _, p := range concerned {
		events[p.claim] += len(p.offsets)
	}
	f.shared = len(events) > 1

	soonest := q.Retry.Max
	for claim, n := range events {
		if q.failing[claim] == nil {
			q.failing[claim] = new(retryState)
			claim.Pause()
		}
		state := q.failing[claim]
		if f.wantsMore && n < q.BatchSize && !state.readsOn {
			state.readsOn = true
			claim.Resume()
		}
		wait := state.fail(f, n, q.Retry)
		state.blocked = true
		state.retryAt = now.Add(wait)
		soonest = min(soonest, wait)
	}
	return soonest
}

// stored resumes those of a batch's partitions that have nothing left waiting.
func (q *queue[R]) stored(parts []*part[R]) {
	for _, p := range parts {
		delete(q.busy, p.claim)
		state := q.failing[p.claim]
		if state == nil {
			continue
		}
		// The fault may have passed, so the rest is tried whole.
		state.limit = 0
		state.lockWaits = 0
		if !slices.ContainsFunc(q.parts, func(other *part[R]) bool { return other.claim == p.claim }) {
			p.claim.Resume()
			delete(q.failing, p.claim)
		}
	}
}

// retryNow ends every wait.
func (q *queue[R]) retryNow() {
	for _, state := range q.failing {
		state.retryAt = time.Time{}
	}
}
