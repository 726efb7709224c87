package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// RelayConfig configures a Relay.
type RelayConfig struct {
	// Topic takes the events that name none; default pin.chessboard.project-upserted.v1.
	Topic string
	// BatchSize is the most events in one round; default 5,000.
	BatchSize int
	// PollEvery is how long an event waits at most when this process was not told
	// of it; default 200 ms.
	PollEvery time.Duration
	// Retry spaces out retries, in an outage and of one refused event.
	Retry Backoff
	// CheckEvery is how often the backlog is measured; default 2 s.
	CheckEvery time.Duration

	Logger   *slog.Logger   // default slog.Default()
	Observer ports.Observer // default none
}

// Relay publishes the outbox, at least once. Any number may run: the first
// deliveries of an aggregate's events keep their order.
type Relay struct {
	reporter
	publisher ports.Publisher
	outbox    ports.Outbox
	cfg       RelayConfig
}

// NewRelay returns a relay from outbox to publisher.
func NewRelay(publisher ports.Publisher, outbox ports.Outbox, cfg RelayConfig) *Relay {
	cfg.Topic = cmp.Or(cfg.Topic, "pin.chessboard.project-upserted.v1")
	cfg.BatchSize = positiveOr(cfg.BatchSize, 5000)
	cfg.PollEvery = positiveOr(cfg.PollEvery, 200*time.Millisecond)
	cfg.CheckEvery = positiveOr(cfg.CheckEvery, defaultCheckEvery)
	r := newReporter(ports.StreamOutbox, cfg.Logger, cfg.Observer)
	r.observer.Started(r.name, nil)
	return &Relay{reporter: r, publisher: publisher, outbox: outbox, cfg: cfg}
}

// Topic returns the topic of the events that name none.
func (r *Relay) Topic() string { return r.cfg.Topic }

// Status returns what waits in the outbox.
func (r *Relay) Status(ctx context.Context) (ports.Backlog, error) { return r.outbox.Backlog(ctx) }

// Run relays until ctx ends, outlasting any outage, and returns nil.
func (r *Relay) Run(ctx context.Context) error {
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() { r.watch(ctx, ports.DependencyStore, r.cfg.CheckEvery, r.observeBacklog) })

	work, stop := withGrace(ctx)
	defer stop()
	for ctx.Err() == nil {
		var events int
		_ = r.persist(ctx, r.cfg.Retry, func() (err error) { // fails only when ctx ends
			events, err = r.round(work)
			return err
		})
		wait := r.cfg.PollEvery
		if events == r.cfg.BatchSize {
			continue
		} else if events > 0 {
			// Another instance may have found the outbox taken, and left its events to us.
			wait = min(wait, 10*time.Millisecond)
		}
		select {
		case <-r.outbox.Enqueued():
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
	return nil
}

func (r *Relay) observeBacklog(ctx context.Context) error {
	backlog, err := r.outbox.Backlog(ctx)
	if err == nil {
		r.observer.Backlog(backlog)
	}
	return err
}

// round relays one batch. It fails if the store does, or if the broker is out.
func (r *Relay) round(ctx context.Context) (int, error) {
	var (
		result ports.Dispatched
		outage error
	)
	events, err := r.outbox.Dispatch(ctx, r.cfg.BatchSize, func(ctx context.Context, waiting []ports.Waiting) ports.Dispatched {
		result, outage = r.send(ctx, waiting)
		return result
	})
	if err != nil {
		return 0, fmt.Errorf("take from the outbox: %w", err)
	} else if events == 0 {
		return 0, nil
	}
	r.observer.Relayed(len(result.Sent))
	down := outage != nil && len(result.Sent) == 0
	r.observer.Reachable(r.name, ports.DependencyBroker, !down)
	if down {
		return 0, outage
	}
	if len(result.Held) > 0 {
		first := result.Held[0]
		r.retrying(ctx, fmt.Errorf("%d events are on hold, the first for this: %s", len(result.Held), first.Reason), first.For)
	}
	return events, nil
}

// send publishes in waves with at most one event of each aggregate, so that a
// later version never overtakes one that the broker refuses.
func (r *Relay) send(ctx context.Context, waiting []ports.Waiting) (result ports.Dispatched, outage error) {
	held := map[uuid.UUID]bool{}
	for _, wave := range waves(waiting) {
		sending := make([]*ports.Waiting, 0, len(wave))
		messages := make([]event.Message, 0, len(wave))
		for _, w := range wave {
			if !held[w.AggregateID] {
				w.Topic = cmp.Or(w.Topic, r.cfg.Topic)
				sending, messages = append(sending, w), append(messages, w.Message(w.MessageID))
			}
		}
		if len(sending) == 0 || ctx.Err() != nil {
			break
		}
		for i, err := range r.publisher.Publish(ctx, messages) {
			w := sending[i]
			if err == nil {
				result.Sent = append(result.Sent, w.Seq)
				continue
			}
			refused := errors.Is(err, ports.ErrTooLarge) || errors.Is(err, ports.ErrRejected) ||
				errors.Is(err, ports.ErrNoTopic) && w.Topic != r.cfg.Topic
			err = fmt.Errorf("publish %s %s version %d to %s: %w", w.AggregateType, w.AggregateID, w.Version, w.Topic, err)
			if !refused {
				outage = err
			}
			held[w.AggregateID] = true
			result.Held = append(result.Held, ports.Hold{Seq: w.Seq, For: r.cfg.Retry.after(w.Failures), Reason: err.Error()})
		}
	}
	return result, outage
}

// waves puts the nth event of each aggregate in the nth wave.
func waves(waiting []ports.Waiting) [][]*ports.Waiting {
	var waves [][]*ports.Waiting
	earlier := make(map[uuid.UUID]int, len(waiting))
	for i := range waiting {
		w := &waiting[i]
		n := earlier[w.AggregateID]
		earlier[w.AggregateID]++
		if n == len(waves) {
			waves = append(waves, nil)
		}
		waves[n] = append(waves[n], w)
	}
	return waves
}
