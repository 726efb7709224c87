package app

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/consume"
	"github.com/pin-chessboard/pinsync/app/internal/ingest"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/app/internal/state"
	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// DimensionConfig configures the stream of a dimension.
type DimensionConfig struct {
	Group           string // default dev-stats-dim-{name}
	Topic           string // default pin.chessboard.{name}-upserted.v1
	DeadLetterTopic string // default pin.dev-stats.dim-{name}-dlq.v1

	// Format is as in [HandbookConfig].
	Format definition.Definition

	// A batch is inserted once it has BatchSize events (default 1,000), or once its
	// first event has waited for FlushAfter (default 5 s). Each insert makes a part
	// that ClickHouse must merge, so small values put a heavy load on it.
	BatchSize  int
	FlushAfter time.Duration
	// Concurrency is how many batches, of different partitions, are stored at a
	// time; default 2.
	Concurrency int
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
	// Freshness is how long an event may wait before Verify finds it overdue; default 5 min.
	Freshness time.Duration

	Logger   *slog.Logger   // default slog.Default()
	Observer ports.Observer // default none
}

// WithDefaults returns cfg with the default of each setting that it leaves out, for the
// dimension of that name.
func (cfg DimensionConfig) WithDefaults(name string) DimensionConfig {
	cfg.Group = cmp.Or(cfg.Group, "dev-stats-dim-"+name)
	cfg.Topic = cmp.Or(cfg.Topic, "pin.chessboard."+name+"-upserted.v1")
	cfg.DeadLetterTopic = cmp.Or(cfg.DeadLetterTopic, "pin.dev-stats.dim-"+name+"-dlq.v1")
	cfg.BatchSize = cmp.Or(cfg.BatchSize, 1000)
	cfg.FlushAfter = cmp.Or(cfg.FlushAfter, 5*time.Second)
	cfg.Concurrency = cmp.Or(cfg.Concurrency, defaultConcurrency)
	cfg.Retry = backoffWithDefaults(cfg.Retry)
	cfg.CheckEvery = cmp.Or(cfg.CheckEvery, defaultCheckEvery)
	cfg.VerifyEvery = cmp.Or(cfg.VerifyEvery, defaultVerifyEvery)
	cfg.Freshness = cmp.Or(cfg.Freshness, 5*time.Minute)
	return cfg
}

func (cfg DimensionConfig) section(name string) definition.Section {
	own := definition.Definition{definition.GroupKey: cfg.Group, "topic": cfg.Topic, "dlq_topic": cfg.DeadLetterTopic}
	return state.NewSection(definition.DimensionPrefix+name, formatOf(cfg.Format), own)
}

// NewDimensionIngest returns the stream that keeps a dimension true. Its name,
// such as "developer", appears in logs, metrics and the default topic names.
//
// To fill the columns that are added to the developers' table, use [NewDeveloperIngest].
func NewDimensionIngest[R dimension.Row](
	name string, broker ports.Broker, store ports.DimensionStore[R], decode ports.DimensionDecoder[R], cfg DimensionConfig,
) *Stream[R] {
	forAnySchema := func(schema *dimension.Schema) (ports.DimensionDecoder[R], error) {
		return decode, checkFixedDecoder(name, schema.Added(), cfg)
	}
	return newDimensionStream(NewDimensionSampler(name, broker, decode, cfg), broker, store, forAnySchema, cfg)
}

// NewDeclaredIngest is NewDimensionIngest for a decoder that is made from the table's columns.
func NewDeclaredIngest(
	name string, broker ports.Broker, store ports.DimensionStore[dimension.Record], decoder ports.DeclaredDecoder, cfg DimensionConfig,
) *Stream[dimension.Record] {
	return newDimensionStream(NewDeclaredSampler(name, broker, store, decoder, cfg), broker, store, withSchema(decoder), cfg)
}

// withSchema has each record name the schema that it was decoded by, which a host's decoder need not do.
func withSchema(decoder ports.DeclaredDecoder) ports.DeclaredDecoder {
	return func(schema *dimension.Schema) (ports.DimensionDecoder[dimension.Record], error) {
		decode, err := decoder(schema)
		if err != nil {
			return nil, err
		}
		return func(m event.Message) (dimension.Record, event.Metadata, error) {
			record, meta, err := decode(m)
			record.Schema = schema
			return record, meta, err
		}, nil
	}
}

func newDimensionStream[R dimension.Row](
	sampler *Sampler, broker ports.Broker, store ports.DimensionStore[R],
	newDecoder ports.TableDecoder[R], cfg DimensionConfig,
) *Stream[R] {
	cfg = cfg.WithDefaults(sampler.Name())
	sampler.require("store", store)
	reporter := task.NewReporter(sampler.Name(), cfg.Logger, cfg.Observer)
	h := &ingest.Handler[R]{
		Store: store, NewDecoder: newDecoder, Stream: sampler.names, State: state.Group{Store: store, Name: cfg.Group},
		BatchSize: cfg.BatchSize, RefreshEvery: checksPerChore * cfg.CheckEvery, Reporter: reporter,
	}
	return newStream(sampler, broker, store, h, reporter, streamSettings{
		Settings: consume.Settings{
			BatchSize: cfg.BatchSize, Concurrency: cfg.Concurrency, FlushAfter: cfg.FlushAfter, CheckEvery: cfg.CheckEvery, Retry: cfg.Retry,
			Checkpoints: true,
		},
		freshness: cfg.Freshness, verifyEvery: cfg.VerifyEvery, repair: !cfg.ReportOnly, section: cfg.section(sampler.Name()),
		addedValues: func(ctx context.Context) (bool, error) { return hasAddedValues(ctx, store) },
	})
}

// NewDimensionSampler returns the sampler of the stream that NewDimensionIngest would make.
func NewDimensionSampler[R dimension.Row](name string, log ports.Log, decode ports.DimensionDecoder[R], cfg DimensionConfig) *Sampler {
	return newSampler(dimensionNames(name, log, cfg), func(context.Context) (source.Decoder[R], error) {
		return ingest.Validated(decode), nil
	}).require("decoder", decode)
}

// NewDeclaredSampler returns the sampler of the stream that NewDeclaredIngest would make.
// It uses the store only to read the table's columns.
func NewDeclaredSampler(
	name string, log ports.Log, store ports.DimensionStore[dimension.Record], decoder ports.DeclaredDecoder, cfg DimensionConfig,
) *Sampler {
	h := &ingest.Handler[dimension.Record]{Store: store, NewDecoder: decoder}
	return newSampler(dimensionNames(name, log, cfg), func(ctx context.Context) (source.Decoder[dimension.Record], error) {
		decode, _, err := h.Decoder(ctx)
		return decode, err
	}).require("store", store).require("decoder", decoder)
}

func dimensionNames(name string, log ports.Log, cfg DimensionConfig) source.Stream {
	cfg = cfg.WithDefaults(name)
	return source.Stream{
		Unusable: cmp.Or(required("broker", log), checkConfig(cfg)),
		Log:      log, Name: name, Group: cfg.Group, LetterTopic: cfg.DeadLetterTopic,
		Topics: []source.Topic{{Name: cfg.Topic, Kind: name}},
	}
}
