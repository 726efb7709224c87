package app

import (
	"cmp"
	"log/slog"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/consume"
	"github.com/pin-chessboard/pinsync/app/internal/ingest"
	"github.com/pin-chessboard/pinsync/app/internal/observe"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/ports"
)

// DimensionConfig configures the stream of a dimension.
type DimensionConfig struct {
	Group           string // default dev-stats-dim-{name}
	Topic           string // default pin.chessboard.{name}-upserted.v1
	DeadLetterTopic string // default pin.dev-stats.dim-{name}-dlq.v1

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
	// VerifyEvery has Run verify the copy this often, on one of the group's instances,
	// and tell the logger and a ports.IntegrityObserver; default never.
	VerifyEvery time.Duration
	// Freshness is how long an event may wait before Verify finds it overdue; default 5 min.
	Freshness time.Duration

	Logger   *slog.Logger   // default slog.Default()
	Observer ports.Observer // default none
}

// NewDimensionIngest returns the stream that keeps a dimension true. Its name,
// such as "developer", appears in logs, metrics and the default topic names. If
// the name is blank, every method of the stream returns an error.
func NewDimensionIngest[R dimension.Row](
	name string, broker ports.Broker, store ports.DimensionStore[R], decode ports.DimensionDecoder[R], cfg DimensionConfig,
) *Stream[R] {
	return newDimensionStream(dimensionSource(name, broker, decode, cfg), broker, store, cfg)
}

func newDimensionStream[R dimension.Row](src source.Source[R], broker ports.Broker, store ports.DimensionStore[R], cfg DimensionConfig) *Stream[R] {
	src.Decoder = ingest.Rounded(src.Decoder, store)
	reporter := observe.New(src.Name, cfg.Logger, cfg.Observer)
	h := &ingest.Handler[R]{Store: store, Source: src, Reporter: reporter}
	s := newStream(src, broker, h, store, reporter, streamSettings{
		Settings: consume.Settings{
			BatchSize:   positiveOr(cfg.BatchSize, 1000),
			Concurrency: positiveOr(cfg.Concurrency, defaultConcurrency),
			FlushAfter:  positiveOr(cfg.FlushAfter, 5*time.Second),
			CheckEvery:  positiveOr(cfg.CheckEvery, defaultCheckEvery),
			Retry:       cfg.Retry.withDefaults(),
			Checkpoints: true,
		},
		freshness: positiveOr(cfg.Freshness, 5*time.Minute), verifyEvery: cfg.VerifyEvery,
	})
	// The operator's commands compare rows with the table, so they wait until it fits. Sample does not.
	s.operator.Source.Prepare = h.Prepare
	return s
}

func dimensionSource[R dimension.Row](name string, log ports.Log, decode ports.DimensionDecoder[R], cfg DimensionConfig) source.Source[R] {
	stream := source.Stream{
		Name:        name,
		Group:       cmp.Or(cfg.Group, "dev-stats-dim-"+name),
		Topics:      []source.Topic{{Name: cmp.Or(cfg.Topic, "pin.chessboard."+name+"-upserted.v1"), Kind: name}},
		LetterTopic: cmp.Or(cfg.DeadLetterTopic, "pin.dev-stats.dim-"+name+"-dlq.v1"),
	}
	return source.Source[R]{Stream: stream, Log: log, Decoder: ingest.Decoder(decode)}
}
