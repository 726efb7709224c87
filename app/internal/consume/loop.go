// Package consume is the loop of every stream: poll, batch, write the dead letters,
// store, commit, and go back when the store has lost events.
package consume

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/ledger"
	"github.com/pin-chessboard/pinsync/app/internal/letters"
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
	// Checkpoints has the loop save the store's positions, for a Handler that cannot
	// move them together with the rows.
	Checkpoints bool
}

// Loop consumes one stream.
type Loop[R any] struct {
	Settings
	Source   source.Source[R]
	Broker   ports.Broker
	Handler  Handler[R]
	Progress progress.Tracker
	Letters  *letters.Writer
	Book     ledger.Book
	Reporter observe.Reporter

	current atomic.Pointer[member[R]]
	storeUp atomic.Bool
}

// Leads reports whether this instance holds the stream's first partition, which
// makes it the one to do the stream's chores.
func (l *Loop[R]) Leads() bool {
	if m := l.current.Load(); m != nil {
		for partition := range m.consumer.Positions() {
			if partition.Topic == l.Source.Topics[0].Name && partition.Index == 0 {
				return true
			}
		}
	}
	return false
}

// Run consumes until ctx ends, then stores what it holds, commits and leaves the group.
func (l *Loop[R]) Run(ctx context.Context) {
	var wg sync.WaitGroup
	defer wg.Wait()
	broker := &brokerWatch{progress: l.Progress, reporter: l.Reporter}
	wg.Go(func() { l.Reporter.Watch(ctx, ports.DependencyBroker, l.CheckEvery, broker.check) })
	wg.Go(func() { l.Reporter.Watch(ctx, ports.DependencyStore, l.CheckEvery, l.ping) })
	wg.Go(func() { l.warnOfMissingLetterTopic(ctx) })

	for failures := 0; ctx.Err() == nil; {
		began := time.Now()
		// Joining again resumes from the store, which mends one that is behind.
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

func (l *Loop[R]) ping(ctx context.Context) error {
	err := l.Handler.Ping(ctx)
	l.storeUp.Store(err == nil)
	return err
}
