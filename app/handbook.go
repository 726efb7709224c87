package app

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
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

	// BatchSize is the most events in one transaction; default 5,000. No event
	// waits for a batch to fill.
	BatchSize int
	// Concurrency is how many batches, of different partitions, are stored at a
	// time; default 2.
	Concurrency int
	// InboxTTL is how long a MessageId is remembered; default 7 days. After that
	// a redelivery is stale rather than a duplicate.
	InboxTTL time.Duration
	// ConflictWait is the first of the five doubling waits of a name refresh that
	// keeps losing to edits; default 100 ms. Its batch waits meanwhile.
	ConflictWait time.Duration
	// Retry spaces out retries in an outage.
	Retry Backoff
	// CheckEvery is how often lag, dependencies and the stored positions are
	// checked; default 2 s.
	CheckEvery time.Duration

	Logger   *slog.Logger   // default slog.Default()
	Observer ports.Observer // default none
}

// NewHandbookSync returns the stream that keeps the handbook replica true, and
// with it the region and city names of the store's projects.
func NewHandbookSync(
	broker ports.Broker, store ports.ReplicaStore, decode ports.HandbookDecoder, cfg HandbookConfig,
) *Stream[handbook.Record] {
	topics := map[handbook.Kind]string{
		handbook.Country:  cmp.Or(cfg.CountriesTopic, "pin.handbook.countries.v1"),
		handbook.Region:   cmp.Or(cfg.RegionsTopic, "pin.handbook.regions.v1"),
		handbook.City:     cmp.Or(cfg.CitiesTopic, "pin.handbook.cities.v1"),
		handbook.Currency: cmp.Or(cfg.CurrenciesTopic, "pin.handbook.currencies.v1"),
	}
	settings := streamSettings{
		group:       cmp.Or(cfg.Group, "pin-chessboard-handbook-sync"),
		letterTopic: cmp.Or(cfg.DeadLetterTopic, "pin.chessboard.handbook-sync-dlq.v1"),
		batchSize:   positiveOr(cfg.BatchSize, 5000),
		lanes:       positiveOr(cfg.Concurrency, defaultLanes),
		checkEvery:  positiveOr(cfg.CheckEvery, defaultCheckEvery),
		retry:       cfg.Retry,
		retryApart:  true,
	}
	r := &replica{
		reporter: newReporter(ports.StreamHandbook, cfg.Logger, cfg.Observer),
		db:       store, decoder: decode, group: settings.group, kinds: map[string]handbook.Kind{},
		inboxTTL:     positiveOr(cfg.InboxTTL, 7*24*time.Hour),
		conflictWait: Backoff{Min: positiveOr(cfg.ConflictWait, 100*time.Millisecond)},
	}
	for _, kind := range handbook.Kinds() {
		settings.sources = append(settings.sources, source{topic: topics[kind], kind: kind.String()})
		r.kinds[topics[kind]] = kind
	}
	stream := newStream[handbook.Record](settings, r.reporter, broker, store)
	stream.sink, stream.auditor = r, r
	return stream
}

// replica is the sink and auditor of the handbook stream.
type replica struct {
	reporter
	db           ports.ReplicaStore
	decoder      ports.HandbookDecoder
	group        string
	kinds        map[string]handbook.Kind
	inboxTTL     time.Duration
	conflictWait Backoff
}

type handbookItem = item[handbook.Record]

func (r *replica) decode(it *handbookItem, horizon time.Time) (err error) {
	kind := r.kinds[it.message.Topic]
	it.row, it.meta, err = r.decoder(kind, *it.message)
	it.row.Kind = kind
	if err != nil {
		return err
	}
	return it.row.Validate(horizon)
}

func (r *replica) positions(ctx context.Context) (event.Positions, error) {
	positions, err := r.db.Positions(ctx, r.group)
	if positions == nil {
		positions = event.Positions{}
	}
	return positions, err
}

func (r *replica) ping(ctx context.Context) error {
	_, err := r.db.Positions(ctx, r.group)
	return err
}

// tidy expires inbox marks in steps so small that traffic does not notice.
func (r *replica) tidy(ctx context.Context) {
	const step, breather = 2000, 10 * time.Millisecond
	for {
		wait := min(r.inboxTTL, time.Minute)
		deleted, err := r.db.ExpireMarks(ctx, r.inboxTTL, step)
		if err != nil {
			r.retrying(ctx, fmt.Errorf("expire inbox marks: %w", err), wait)
		} else if deleted == step {
			wait = breather
		}
		if !sleep(ctx, wait) {
			return
		}
	}
}
