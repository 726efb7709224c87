package app

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/relay"
	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/ports"
)

// RelayConfig configures a Relay.
type RelayConfig struct {
	// Topic receives the events that name no topic; default pin.chessboard.project-upserted.v1.
	Topic string
	// Envelope puts every event in another form than the default one.
	Envelope ports.Envelope
	// BatchSize is the most events in one round; default 5,000.
	BatchSize int
	// PollEvery is how often the relay looks for events that it was not signalled, such
	// as those of another process; default 200 ms.
	PollEvery time.Duration
	// Retry spaces out retries, both in an outage and for an event that the broker refuses.
	Retry Backoff
	// CheckEvery is how often the backlog is measured; default 2 s.
	CheckEvery time.Duration

	Logger   *slog.Logger   // default slog.Default()
	Observer ports.Observer // default none
}

// Relay publishes the outbox, at least once. Any number may run: the first
// deliveries of an aggregate's events keep their order.
type Relay struct{ relay *relay.Relay }

// WithDefaults returns cfg with the default of each setting that it leaves out.
func (cfg RelayConfig) WithDefaults() RelayConfig {
	cfg.Topic = cmp.Or(cfg.Topic, "pin.chessboard.project-upserted.v1")
	cfg.BatchSize = positiveOr(cfg.BatchSize, 5000)
	cfg.PollEvery = positiveOr(cfg.PollEvery, 200*time.Millisecond)
	cfg.Retry = backoffWithDefaults(cfg.Retry)
	cfg.CheckEvery = positiveOr(cfg.CheckEvery, defaultCheckEvery)
	return cfg
}

// NewRelay returns a relay from outbox to publisher.
func NewRelay(publisher ports.Publisher, outbox ports.Outbox, cfg RelayConfig) *Relay {
	cfg = cfg.WithDefaults()
	reporter := task.NewReporter(ports.StreamOutbox, cfg.Logger, cfg.Observer)
	reporter.Observer.Started(ports.StreamOutbox, nil)
	return &Relay{&relay.Relay{
		Publisher: publisher, Outbox: outbox, Envelope: cfg.Envelope, Reporter: reporter,
		Topic: cfg.Topic, BatchSize: cfg.BatchSize, PollEvery: cfg.PollEvery, CheckEvery: cfg.CheckEvery, Retry: cfg.Retry,
	}}
}

// Topic returns the topic of the events that name none.
func (r *Relay) Topic() string { return r.relay.Topic }

// Status returns what waits in the outbox.
func (r *Relay) Status(ctx context.Context) (ports.Backlog, error) {
	return r.relay.Outbox.Backlog(ctx)
}

// Run relays until ctx ends, outlasting any outage, and returns nil.
func (r *Relay) Run(ctx context.Context) error {
	r.relay.Run(ctx)
	return nil
}
