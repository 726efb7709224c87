package app

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/relay"
	"github.com/pin-chessboard/pinsync/app/internal/state"
	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/handbook"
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
//
// The store records its topic and envelope, as it does a [Stream]'s definition. A relay with
// others publishes nothing until [Relay.Reconfigure] is called.
type Relay struct {
	relay   *relay.Relay
	section definition.Section
	// stream is the one that it follows, or nil.
	stream *Stream[handbook.Record]
	// unusable says which argument of NewRelay cannot work, or is nil.
	unusable error
}

// WithDefaults returns cfg with the default of each setting that it leaves out.
func (cfg RelayConfig) WithDefaults() RelayConfig {
	cfg.Topic = cmp.Or(cfg.Topic, "pin.chessboard.project-upserted.v1")
	cfg.BatchSize = cmp.Or(cfg.BatchSize, 5000)
	cfg.PollEvery = cmp.Or(cfg.PollEvery, 200*time.Millisecond)
	cfg.Retry = backoffWithDefaults(cfg.Retry)
	cfg.CheckEvery = cmp.Or(cfg.CheckEvery, defaultCheckEvery)
	return cfg
}

// NewRelay returns a relay from outbox to publisher. If an argument is nil or a setting negative,
// Run says which.
func NewRelay(publisher ports.Publisher, outbox ports.Outbox, cfg RelayConfig) *Relay {
	cfg = cfg.WithDefaults()
	if err := cmp.Or(required("broker", publisher), required("store", outbox), checkConfig(cfg)); err != nil {
		return &Relay{relay: &relay.Relay{Topic: cfg.Topic}, unusable: fmt.Errorf("%s: %w", ports.StreamOutbox, err)}
	}
	reporter := task.NewReporter(ports.StreamOutbox, cfg.Logger, cfg.Observer)
	reporter.Observer.Started(ports.StreamOutbox, nil)
	own := definition.Definition{"topic": cfg.Topic}
	if cfg.Envelope != nil {
		own = definition.Merge(cfg.Envelope.Definition(), own)
	}
	r := &Relay{section: state.NewSection(definition.Outbox, own)}
	r.relay = &relay.Relay{
		Publisher: publisher, Outbox: outbox, Envelope: cfg.Envelope, Reporter: reporter, Admit: r.admit,
		Topic: cfg.Topic, BatchSize: cfg.BatchSize, PollEvery: cfg.PollEvery, CheckEvery: cfg.CheckEvery, Retry: cfg.Retry,
	}
	return r
}

// Follow makes the relay and the handbook's stream of one store share a definition. The stream
// then records and reconfigures both, and neither works while either differs. Call it before any
// other method of the two.
func (r *Relay) Follow(stream *Stream[handbook.Record]) {
	if r.stream == stream || r.unusable != nil {
		return
	}
	r.stream = stream
	stream.gate.Sections = append(stream.gate.Sections, r.section)
}

// admit compares the definition, and records it if none is. A relay that follows a stream leaves that
// to the stream until it has something to publish, since the stream may yet be refused its group.
func (r *Relay) admit(ctx context.Context) (bool, error) {
	if r.stream == nil {
		err := state.RecordDefinitions(ctx, r.relay.Outbox, r.section)
		return err == nil, err
	}
	id, err := r.stream.gate.Compare(ctx)
	if err != nil || id.Records.Of(definition.Outbox).Definition != nil {
		return err == nil, err
	}
	backlog, err := r.Status(ctx)
	if err != nil || backlog.Events == 0 {
		return false, err
	}
	err = state.RecordDefinitions(ctx, r.relay.Outbox, id.Sections...)
	return err == nil, err
}

// Refusal returns the *definition.Mismatch for which Run publishes nothing, or nil. It asks no server.
func (r *Relay) Refusal() error { return r.relay.Verdict.Refusal() }

// Reconfigure records the relay's topic and envelope in place of the stored ones, and returns how
// they differed.
func (r *Relay) Reconfigure(ctx context.Context) ([]definition.Difference, error) {
	if r.unusable != nil {
		return nil, r.unusable
	}
	records, err := r.relay.Outbox.Definitions(ctx)
	if err != nil {
		return nil, err
	}
	if err := state.Replace(ctx, r.relay.Outbox, r.section); err != nil {
		return nil, err
	}
	return records.Compare([]definition.Section{r.section}), nil
}

// Name returns "outbox".
func (r *Relay) Name() string { return ports.StreamOutbox }

// Topic returns the topic of the events that name none.
func (r *Relay) Topic() string { return r.relay.Topic }

// Status returns what waits in the outbox.
func (r *Relay) Status(ctx context.Context) (ports.Backlog, error) {
	if r.unusable != nil {
		return ports.Backlog{}, r.unusable
	}
	return r.relay.Outbox.Backlog(ctx)
}

// Run relays until ctx ends, outlasting any outage. Its only error is an argument or a setting that cannot work.
func (r *Relay) Run(ctx context.Context) error {
	if r.unusable != nil {
		return r.unusable
	}
	return r.relay.Run(ctx)
}
