package app

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// DimensionConfig configures the stream of a dimension.
type DimensionConfig struct {
	Group           string // default dev-stats-dim-{name}
	Topic           string // default pin.chessboard.{name}-upserted.v1
	DeadLetterTopic string // default pin.dev-stats.dim-{name}-dlq.v1

	// A batch is inserted once it has BatchSize records, default 1,000, or
	// FlushAfter its first, default 5 s. Each insert makes a part that ClickHouse
	// must merge, so small values cost it dearly.
	BatchSize  int
	FlushAfter time.Duration
	// Concurrency is how many batches, of different partitions, are stored at a
	// time; default 2.
	Concurrency int
	// Retry spaces out retries in an outage.
	Retry Backoff
	// CheckEvery is how often lag and dependencies are checked; default 2 s.
	CheckEvery time.Duration

	Logger   *slog.Logger   // default slog.Default()
	Observer ports.Observer // default none
}

// NewDimensionIngest returns the stream that keeps a dimension true. Its name,
// such as "developer", appears in logs, metrics and the default topic names.
func NewDimensionIngest[R dimension.Row](
	name string, broker ports.Broker, store ports.DimensionStore[R], decode ports.DimensionDecoder[R], cfg DimensionConfig,
) *Stream[R] {
	settings := streamSettings{
		sources:     []source{{topic: cmp.Or(cfg.Topic, "pin.chessboard."+name+"-upserted.v1"), kind: name}},
		group:       cmp.Or(cfg.Group, "dev-stats-dim-"+name),
		letterTopic: cmp.Or(cfg.DeadLetterTopic, "pin.dev-stats.dim-"+name+"-dlq.v1"),
		batchSize:   positiveOr(cfg.BatchSize, 1000),
		lanes:       positiveOr(cfg.Concurrency, defaultLanes),
		linger:      positiveOr(cfg.FlushAfter, 5*time.Second),
		checkEvery:  positiveOr(cfg.CheckEvery, defaultCheckEvery),
		retry:       cfg.Retry,
	}
	t := &table[R]{reporter: newReporter(name, cfg.Logger, cfg.Observer), db: store, decoder: decode}
	stream := newStream[R](settings, t.reporter, broker, store)
	stream.sink, stream.auditor = t, t
	return stream
}

// table is the sink and auditor of a dimension's stream.
type table[R dimension.Row] struct {
	reporter
	db      ports.DimensionStore[R]
	decoder ports.DimensionDecoder[R]
}

func (t *table[R]) decode(it *item[R], horizon time.Time) (err error) {
	if it.row, it.meta, err = t.decoder(*it.message); err != nil {
		return err
	}
	return dimension.Check(&it.row, horizon)
}

// A dimension keeps no positions, no inbox and no projects.
func (t *table[R]) positions(context.Context) (event.Positions, error) { return nil, nil } //nolint:nilnil // See sink.
func (t *table[R]) tidy(context.Context)                               {}
func (t *table[R]) checkProjects(context.Context, *Report, bool) error { return nil }

func (t *table[R]) ping(ctx context.Context) error { return t.db.Ping(ctx) }

func (t *table[R]) count(ctx context.Context, _ string) (int64, error) { return t.db.Count(ctx) }

func (t *table[R]) scan(ctx context.Context, _ *Report, page func([]R) error) error {
	return t.db.Scan(ctx, page)
}

func (t *table[R]) identify(row *R) (audit.Key, audit.Version) {
	stamp := (*row).Stamp()
	return audit.Key((*row).Key()), audit.Version{stamp.UpsertedAt.UnixNano(), stamp.SourceVersion}
}

func (t *table[R]) describe(key audit.Key) string { return t.name + " " + dimension.Key(key).String() }
