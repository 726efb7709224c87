package app

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/consume"
	"github.com/pin-chessboard/pinsync/app/internal/replica"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/app/internal/state"
	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// HandbookConfig configures the handbook stream.
type HandbookConfig struct {
	Group           string // default pin-chessboard-handbook-sync
	CountriesTopic  string // default pin.handbook.countries.v1
	RegionsTopic    string // default pin.handbook.regions.v1
	CitiesTopic     string // default pin.handbook.cities.v1
	CurrenciesTopic string // default pin.handbook.currencies.v1
	DeadLetterTopic string // default pin.chessboard.handbook-sync-dlq.v1

	// Format says how the decoder reads events, as a jsoncodec codec's Definition does. With it the
	// binary, given the same in its config file, can verify and repair the copy. Without it the decoder
	// counts as this program's Go code, and others may only show status, rows and letters.
	Format definition.Definition

	// BatchSize is the most events in one transaction; default 5,000. No event
	// waits for a batch to fill.
	BatchSize int
	// Concurrency is how many batches, of different partitions, are stored at a
	// time; default 2.
	Concurrency int
	// InboxTTL is how long a MessageId is remembered; default 7 days. After that
	// a redelivery is stale rather than a duplicate.
	InboxTTL time.Duration
	// ConflictWait is how long a name refresh waits after concurrent edits of its projects
	// have made it fail; default 100 ms. The wait doubles over five retries, and holds up
	// the batch.
	ConflictWait time.Duration
	// Retry spaces out retries in an outage.
	Retry Backoff
	// CheckEvery is how often lag, dependencies and the stored positions are
	// checked; default 2 s.
	CheckEvery time.Duration
	// VerifyEvery is how often Run audits the copy, on one of the group's instances; default 24 h,
	// and never if it is negative. It also audits a copy that has lost rows or changed its shape.
	VerifyEvery time.Duration
	// ReportOnly keeps those audits from repairing what they find.
	ReportOnly bool
	// Freshness is how long an event may wait, in a topic or in the outbox, before Verify finds
	// it overdue; default 1 min.
	Freshness time.Duration

	Logger   *slog.Logger   // default slog.Default()
	Observer ports.Observer // default none
}

// WithDefaults returns cfg with the default of each setting that it leaves out.
func (cfg HandbookConfig) WithDefaults() HandbookConfig {
	cfg.Group = cmp.Or(cfg.Group, "pin-chessboard-handbook-sync")
	cfg.CountriesTopic = cmp.Or(cfg.CountriesTopic, "pin.handbook.countries.v1")
	cfg.RegionsTopic = cmp.Or(cfg.RegionsTopic, "pin.handbook.regions.v1")
	cfg.CitiesTopic = cmp.Or(cfg.CitiesTopic, "pin.handbook.cities.v1")
	cfg.CurrenciesTopic = cmp.Or(cfg.CurrenciesTopic, "pin.handbook.currencies.v1")
	cfg.DeadLetterTopic = cmp.Or(cfg.DeadLetterTopic, "pin.chessboard.handbook-sync-dlq.v1")
	cfg.BatchSize = cmp.Or(cfg.BatchSize, 5000)
	cfg.Concurrency = cmp.Or(cfg.Concurrency, defaultConcurrency)
	cfg.InboxTTL = cmp.Or(cfg.InboxTTL, 7*24*time.Hour)
	cfg.ConflictWait = cmp.Or(cfg.ConflictWait, 100*time.Millisecond)
	cfg.Retry = backoffWithDefaults(cfg.Retry)
	cfg.CheckEvery = cmp.Or(cfg.CheckEvery, defaultCheckEvery)
	cfg.VerifyEvery = cmp.Or(cfg.VerifyEvery, defaultVerifyEvery)
	cfg.Freshness = cmp.Or(cfg.Freshness, time.Minute)
	return cfg
}

func (cfg HandbookConfig) section(names source.Stream) definition.Section {
	own := definition.Definition{definition.GroupKey: cfg.Group, "dlq_topic": cfg.DeadLetterTopic}
	for _, topic := range names.Topics {
		own["topics."+topic.Kind] = topic.Name
	}
	return state.NewSection(definition.Handbook, formatOf(cfg.Format), own)
}

// NewHandbookSync returns the stream that keeps the handbook replica true, and
// with it the region and city names of the store's projects.
func NewHandbookSync(
	broker ports.Broker, store ports.ReplicaStore, decode ports.HandbookDecoder, cfg HandbookConfig,
) *Stream[handbook.Record] {
	cfg = cfg.WithDefaults()
	sampler := NewHandbookSampler(broker, decode, cfg)
	sampler.require("store", store)
	reporter := task.NewReporter(ports.StreamHandbook, cfg.Logger, cfg.Observer)
	h := &replica.Handler{
		Store: store, Decode: decode, Group: cfg.Group, Kinds: kindsOf(sampler.names), Reporter: reporter,
		InboxTTL: cfg.InboxTTL, ConflictWait: backoffWithDefaults(Backoff{Min: cfg.ConflictWait}),
	}
	stream := newStream(sampler, broker, store, h, reporter, streamSettings{
		Settings: consume.Settings{
			BatchSize: cfg.BatchSize, Concurrency: cfg.Concurrency, CheckEvery: cfg.CheckEvery, Retry: cfg.Retry, RetryApart: true,
		},
		freshness: cfg.Freshness, verifyEvery: cfg.VerifyEvery, repair: !cfg.ReportOnly, section: cfg.section(sampler.names),
	})
	stream.background = append(stream.background, h.IndexMarks, h.ExpireMarks)
	stream.outbox = store
	return stream
}

// NewHandbookSampler returns the sampler of the stream that NewHandbookSync would make.
func NewHandbookSampler(log ports.Log, decode ports.HandbookDecoder, cfg HandbookConfig) *Sampler {
	cfg = cfg.WithDefaults()
	names := source.Stream{
		Unusable: cmp.Or(required("broker", log), required("decoder", decode), checkConfig(cfg)),
		Log:      log, Name: ports.StreamHandbook, Group: cfg.Group, LetterTopic: cfg.DeadLetterTopic,
		Topics: []source.Topic{
			{Name: cfg.CountriesTopic, Kind: handbook.Country.String()},
			{Name: cfg.RegionsTopic, Kind: handbook.Region.String()},
			{Name: cfg.CitiesTopic, Kind: handbook.City.String()},
			{Name: cfg.CurrenciesTopic, Kind: handbook.Currency.String()},
		},
	}
	return newSampler(names, func(context.Context) (source.Decoder[handbook.Record], error) {
		return replica.Validated(decode, kindsOf(names)), nil
	})
}

// kindsOf returns the kind of each topic. They must be in the order of handbook.Kinds.
func kindsOf(names source.Stream) map[string]handbook.Kind {
	kinds := map[string]handbook.Kind{}
	for i, kind := range handbook.Kinds() {
		kinds[names.Topics[i].Name] = kind
	}
	return kinds
}
