// Package relay publishes the outbox.
package relay

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// Relay moves events from Outbox to Publisher.
type Relay struct {
	Publisher ports.Publisher
	Outbox    ports.Outbox
	Envelope  ports.Envelope // may be nil
	// Topic takes the events that name none.
	Topic                 string
	BatchSize             int
	PollEvery, CheckEvery time.Duration
	Retry                 event.Backoff
	Reporter              task.Reporter
	// Admit reports whether the relay may publish.
	Admit func(context.Context) (bool, error)
	// Verdict is that of the checks of the outbox and of Admit.
	Verdict task.Verdict

	// admitted is when Admit last passed. Only the rounds use it.
	admitted time.Time

	// storeFailure is that of the last round. A store that can be read but not written,
	// such as a standby, is down for a relay.
	storeFailure atomic.Pointer[error]
	// brokerDown is what the last round that had events found.
	brokerDown atomic.Bool
}

// Run relays until ctx ends, outlasting any outage. Its only error is a ports.ErrUnusable.
func (r *Relay) Run(ctx context.Context) error {
	var wg sync.WaitGroup
	defer wg.Wait()
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	wg.Go(func() { r.Reporter.Watch(ctx, ports.DependencyStore, r.CheckEvery, r.observeBacklog) })

	work, stop := task.WithGrace(ctx)
	defer stop()
	for ctx.Err() == nil {
		var events int
		_ = r.Reporter.Retry(ctx, r.Retry, func() (err error) { // fails only when ctx ends
			events, err = r.round(work)
			if errors.Is(err, ports.ErrUnusable) {
				giveUp(err)
			}
			if errors.Is(err, ports.ErrNotMigrated) || definition.IsRefusal(err) { // The store's watch says so, in one line.
				task.Sleep(ctx, r.CheckEvery)
				return nil
			}
			return err
		})
		wait := r.PollEvery
		if events == r.BatchSize {
			continue
		} else if events > 0 {
			// Another instance may have found the outbox taken, and left its events to us.
			wait = min(wait, 10*time.Millisecond)
		}
		select {
		case <-r.Outbox.Enqueued():
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
	return task.Unusable(ctx)
}

func (r *Relay) observeBacklog(ctx context.Context) error {
	backlog, err := r.Outbox.Backlog(ctx)
	if err == nil {
		r.Reporter.Observer.Backlog(backlog)
		_, err = r.Admit(ctx)
		if backlog.Events == 0 && r.brokerDown.Swap(false) { // Another instance has got through.
			r.Reporter.Observer.Reachable(r.Reporter.Name, ports.DependencyBroker, true)
		}
	}
	r.Verdict.Note(err)
	r.Reporter.Observer.Refused(r.Reporter.Name, r.Verdict.Refusal() != nil)
	if failure := r.storeFailure.Load(); err == nil && failure != nil {
		return *failure
	}
	return err
}

// stillAdmitted asks Admit, unless that has just agreed.
func (r *Relay) stillAdmitted(ctx context.Context) (bool, error) {
	if time.Since(r.admitted) < r.CheckEvery {
		return true, nil
	}
	admitted, err := r.Admit(ctx)
	if admitted {
		r.admitted = time.Now()
	}
	return admitted, err
}

// round relays one batch. It fails if the store does, or if the broker is out.
func (r *Relay) round(ctx context.Context) (int, error) {
	admitted, err := r.stillAdmitted(ctx)
	if err != nil {
		return 0, err
	}
	var (
		result ports.Dispatched
		outage error
	)
	events, err := r.Outbox.Dispatch(ctx, r.BatchSize, func(ctx context.Context, waiting []ports.Waiting) ports.Dispatched {
		if admitted { // Otherwise the round only shows whether the store would let it work.
			result, outage = r.send(ctx, waiting)
		}
		return result
	})
	r.storeFailure.Store(&err)
	if err != nil {
		return 0, fmt.Errorf("take from the outbox: %w", err)
	}
	if events == 0 || !admitted {
		return 0, nil
	}

	r.Reporter.Observer.Relayed(len(result.Sent))
	down := outage != nil && len(result.Sent) == 0
	r.Reporter.Observer.Reachable(r.Reporter.Name, ports.DependencyBroker, !down)
	r.brokerDown.Store(down)
	if down {
		return 0, outage
	}
	if len(result.Held) > 0 {
		first := result.Held[0]
		r.Reporter.Retrying(ctx, fmt.Errorf("%d events are on hold, the first for this: %s", len(result.Held), first.Reason), first.For)
	}
	return events, nil
}
