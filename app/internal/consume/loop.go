// Package consume is the loop of every stream: poll, batch, write the dead letters,
// store, commit, and go back when the store has lost events.
package consume

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/letters"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/app/internal/state"
	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// Handler is what the loop needs of one sort of store.
type Handler[R any] interface {
	batch.Writer[R]
	// Resume comes before the first batch of newly assigned partitions, and is retried. It is given
	// where each begins, and the store's positions. Batches of other partitions may be in flight.
	Resume(ctx context.Context, start, stored event.Positions) error
	// Refresh is called at each check, with the partitions that this instance holds. Its error
	// counts as an outage, and is ignored.
	Refresh(ctx context.Context, held event.Positions) error
	// LogBatch writes the log lines of a stored batch.
	LogBatch(ctx context.Context, b batch.Batch[R], result batch.Result[R], took time.Duration)
}

// Settings tune a Loop.
type Settings struct {
	BatchSize   int
	Concurrency int
	// FlushAfter is how long an event waits for its batch to fill.
	FlushAfter time.Duration
	CheckEvery time.Duration
	Retry      event.Backoff
	// RetryApart retries each partition of a failed batch alone, for a store that can
	// fail on one table or row. A dimension fails as a whole, and small inserts harm it.
	RetryApart bool
	// Checkpoints has the loop save the store's positions, for a Handler that cannot
	// move them together with the rows.
	Checkpoints bool
}

// Loop consumes one stream.
type Loop[R any] struct {
	Settings
	Gate     *state.Gate[R]
	State    state.Group
	Broker   ports.Subscriber
	Handler  Handler[R]
	Letters  *letters.Writer
	Reporter task.Reporter

	current atomic.Pointer[member[R]]
	witness atomic.Pointer[R]
	failure atomic.Pointer[error]
}

// Failure returns why the last batch failed, while a partition of this instance waits for a retry, or else nil.
func (l *Loop[R]) Failure() error {
	if err := l.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// TakeWitness returns the first row that this instance has applied since the last call, or nil.
func (l *Loop[R]) TakeWitness() *R { return l.witness.Swap(nil) }

// Leads reports whether this instance holds the stream's first partition, which
// makes it the one to do the stream's chores.
func (l *Loop[R]) Leads() bool {
	if m := l.current.Load(); m != nil {
		for partition := range m.consumer.Positions() {
			if partition.Topic == m.source.Topics[0].Name && partition.Index == 0 {
				return true
			}
		}
	}
	return false
}

// Run consumes until ctx ends, then stores what it holds, commits and leaves the group.
func (l *Loop[R]) Run(ctx context.Context, owner definition.Owner) {
	for failures := 0; ctx.Err() == nil; {
		began := time.Now()
		err := l.join(ctx, owner)
		if err == nil || errors.Is(err, batch.ErrStoreBehind) {
			continue // Joining again resumes from the store, which mends one that is behind.
		}
		if time.Since(began) > l.Retry.After(failures) {
			failures = 0
		}
		l.Reporter.Retrying(ctx, err, l.Retry.After(failures))
		task.Sleep(ctx, l.Retry.After(failures))
		failures++
	}
}

// member is one membership of the group.
type member[R any] struct {
	*Loop[R]
	source    source.Source[R]
	consumer  ports.Consumer
	decisions *decisions
	// checkpoints is nil if the handler moves the positions itself.
	checkpoints *checkpointer
}

// join consumes until ctx ends or the membership cannot go on. Polling and decoding
// go on while earlier batches are stored.
func (l *Loop[R]) join(ctx context.Context, owner definition.Owner) error {
	pass, err := l.Gate.Recheck(ctx)
	if err != nil {
		return err
	}
	src := pass.Source
	m := &member[R]{Loop: l, source: src, decisions: newDecisions(l.State, l.CheckEvery)}
	m.consumer, err = l.Broker.Subscribe(ctx, ports.Subscription{Group: src.Group, Topics: src.TopicNames(), Owner: owner, Resume: m.resume})
	if err != nil {
		return fmt.Errorf("subscribe: %w", err)
	}
	l.current.Store(m)
	defer l.current.Store(nil)
	defer m.leave(ctx)

	decoded := make(chan []*part[R])
	dispatched := make(chan struct{})
	group, ctx := errgroup.WithContext(ctx)
	work, stop := task.WithGrace(ctx)
	defer stop()
	if l.Checkpoints {
		m.checkpoints = newCheckpointer(l.State)
		group.Go(func() error { return m.checkpoints.run(work, dispatched) })
	}
	group.Go(func() error { return m.poll(ctx, decoded) })
	group.Go(func() error { return m.watchPositions(ctx) })
	group.Go(func() error {
		defer close(dispatched)
		return m.dispatch(ctx, work, decoded)
	})
	return group.Wait()
}

// poll decodes each delivery, and hands it to dispatch.
func (m *member[R]) poll(ctx context.Context, decoded chan<- []*part[R]) error {
	for {
		deliveries, err := m.consumer.Poll(ctx, m.BatchSize)
		if err != nil {
			return fmt.Errorf("poll: %w", err)
		}
		src := m.source
		if pass := m.Gate.Last(); pass != nil {
			src = pass.Source
		}
		parts := make([]*part[R], len(deliveries))
		for i, d := range deliveries {
			if d.Removed > 0 {
				removed := event.Span{Partition: d.Span.Partition, From: d.Span.From, To: d.Span.From + d.Removed}
				if err := m.Reporter.Retry(ctx, m.Retry, func() error { return m.recordLoss(ctx, removed) }); err != nil {
					return err
				}
			}
			parts[i] = newPart(d, src)
		}
		select {
		case decoded <- parts:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// attempt is a batch that has been offered to the store.
type attempt[R any] struct {
	parts    []*part[R]
	began    time.Time
	lookedUp bool
	err      error
}

// dispatch forms batches and stores several at a time, each from other partitions,
// just as several instances would. When ctx ends it stores what it holds, for as long
// as work lasts.
func (m *member[R]) dispatch(ctx, work context.Context, decoded <-chan []*part[R]) (outcome error) {
	q := newQueue[R](m.Settings)
	attempts := make(chan attempt[R])
	var skippedAt time.Time
	for running := 0; ; {
		stopping := ctx.Err() != nil
		q.maxBytes = min(batch.MaxBytes, m.consumer.Share())
		for ; running < m.Concurrency && outcome == nil; running++ {
			parts := q.take(time.Now(), stopping)
			if len(parts) == 0 {
				break
			}
			lockWaits := q.lockWaits(parts)
			began := time.Now()
			go func() {
				result, err := m.store(work, parts, lockWaits)
				attempts <- attempt[R]{parts, began, result.LookedUp, err}
			}()
		}
		q.shed()
		if len(q.failing) == 0 {
			m.failure.Store(nil)
		}

		ending := stopping || outcome != nil
		if ending && running == 0 {
			return outcome
		}
		// A channel that stays nil is not listened to.
		var (
			intake <-chan []*part[R]
			alarm  <-chan time.Time
			done   <-chan struct{}
		)
		if !ending {
			done = ctx.Done()
			if !q.full() {
				intake = decoded
			}
			if running < m.Concurrency {
				alarm = q.alarm()
			}
		}

		select {
		case parts := <-intake:
			q.add(parts, time.Now())
		case a := <-attempts:
			running--
			switch {
			case a.err == nil:
				q.stored(a.parts)
				q.lookedUp = a.lookedUp
			case errors.Is(a.err, batch.ErrStoreBehind), errors.Is(a.err, errLogChanged):
				outcome = a.err
			default:
				m.fail(work, q, a)
				if a.began.Before(skippedAt) {
					q.retryNow() // The batch may have begun too early to see the skip.
				}
			}
		case <-m.decisions.newSkip:
			skippedAt = time.Now()
			q.retryNow()
		case <-alarm:
		case <-done:
		}
	}
}

func (m *member[R]) leave(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), task.ShutdownGrace)
	defer cancel()
	if err := m.consumer.Close(ctx); err != nil {
		m.Reporter.Log.WarnContext(ctx, "left the group uncleanly; some events may be delivered again", "error", err)
	}
}
