// Package consume is the loop of every stream: poll, batch, write the dead letters,
// store, commit, and go back when the store has lost events.
package consume

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/observe"
	"github.com/pin-chessboard/pinsync/app/internal/progress"
	"github.com/pin-chessboard/pinsync/app/internal/retry"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// Handler is what the loop needs of one sort of store.
type Handler[R any] interface {
	// Consume is a batch.Write for events that cover spans. It returns
	// batch.ErrStoreBehind if the store lacks what came before them.
	Consume(ctx context.Context, events []*source.Event[R], spans []event.Span) (batch.Result, error)
	// LogBatch writes the log lines of a stored batch.
	LogBatch(ctx context.Context, events []*source.Event[R], spans []event.Span, result batch.Result, took time.Duration)
	Ping(ctx context.Context) error
}

// Settings tune a Loop.
type Settings struct {
	BatchSize   int
	Concurrency int
	// FlushAfter is how long an event waits for its batch to fill.
	FlushAfter time.Duration
	CheckEvery time.Duration
	Retry      retry.Backoff
	// RetryApart retries each partition of a failed batch alone, for a store that can
	// fail on one table or row. A dimension fails as a whole, and small inserts harm it.
	RetryApart bool
}

// Loop consumes one stream.
type Loop[R any] struct {
	Settings
	Source   source.Source[R]
	Broker   ports.Broker
	Handler  Handler[R]
	Progress progress.Tracker
	Reporter observe.Reporter

	// letterWriter lets one batch write dead letters at a time. The broker refuses
	// those in flight together, and only one that is too large by itself may be cut.
	letterWriter *semaphore.Weighted
}

// New returns a loop that gives the events of src to handler.
func New[R any](
	src source.Source[R], broker ports.Broker, handler Handler[R], tracker progress.Tracker, reporter observe.Reporter, settings Settings,
) *Loop[R] {
	return &Loop[R]{
		Settings: settings, Source: src, Broker: broker, Handler: handler, Progress: tracker, Reporter: reporter,
		letterWriter: semaphore.NewWeighted(1),
	}
}

// Run consumes until ctx ends, then stores what it holds, commits and leaves the group.
func (l *Loop[R]) Run(ctx context.Context) {
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() { l.Reporter.Watch(ctx, ports.DependencyBroker, l.CheckEvery, l.observeLag) })
	wg.Go(func() { l.Reporter.Watch(ctx, ports.DependencyStore, l.CheckEvery, l.Handler.Ping) })
	wg.Go(func() { l.warnOfMissingLetterTopic(ctx) })

	for failures := 0; ctx.Err() == nil; {
		began := time.Now()
		// Joining again resumes from the store, which is the cure for one that is behind.
		if err := l.join(ctx); err != nil && !errors.Is(err, batch.ErrStoreBehind) {
			if time.Since(began) > l.Retry.After(failures) {
				failures = 0
			}
			l.Reporter.Retrying(ctx, err, l.Retry.After(failures))
			retry.Sleep(ctx, l.Retry.After(failures))
			failures++
		}
	}
}

// join is one membership of the group. Polling and decoding go on while earlier
// batches are stored.
func (l *Loop[R]) join(ctx context.Context) error {
	consumer, err := l.Broker.Subscribe(ctx, ports.Subscription{Group: l.Source.Group, Topics: l.Source.TopicNames(), Resume: l.resume})
	if err != nil {
		return fmt.Errorf("subscribe: %w", err)
	}
	defer l.leave(ctx, consumer)

	decoded := make(chan []*part[R])
	membership, ctx := errgroup.WithContext(ctx)
	membership.Go(func() error { return l.poll(ctx, consumer, decoded) })
	membership.Go(func() error { return l.watchPositions(ctx, consumer) })
	membership.Go(func() error { return l.dispatch(ctx, decoded) })
	return membership.Wait()
}

func (l *Loop[R]) poll(ctx context.Context, consumer ports.Consumer, decoded chan<- []*part[R]) error {
	for {
		deliveries, err := consumer.Poll(ctx, l.BatchSize)
		if err != nil {
			return fmt.Errorf("poll: %w", err)
		}
		parts := make([]*part[R], len(deliveries))
		for i, d := range deliveries {
			parts[i] = newPart(d, l.Source.Decode(d.Messages))
		}
		select {
		case decoded <- parts:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (l *Loop[R]) leave(ctx context.Context, consumer ports.Consumer) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), retry.ShutdownGrace)
	defer cancel()
	if err := consumer.Close(ctx); err != nil {
		l.Reporter.Log.WarnContext(ctx, "left the group uncleanly; some events may be delivered again", "error", err)
	}
}
