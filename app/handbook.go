package app

import (
	"cmp"
	"log/slog"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/consume"
	"github.com/pin-chessboard/pinsync/app/internal/observe"
	"github.com/pin-chessboard/pinsync/app/internal/replica"
	"github.com/pin-chessboard/pinsync/app/internal/source"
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
	// ConflictWait is how long a name refresh waits after concurrent edits of its projects
	// have made it fail; default 100 ms. The wait doubles over five retries, and holds up
	// the batch.
	ConflictWait time.Duration
	// Retry spaces out retries in an outage.
	Retry Backoff
	// CheckEvery is how often lag, dependencies and the stored positions are
	// checked; default 2 s.
	CheckEvery time.Duration
	// VerifyEvery has Run verify the copy this often, on one of the group's instances,
	// and tell the logger and a ports.IntegrityObserver; default never.
	VerifyEvery time.Duration
	// Freshness is how long an event may wait before Verify finds it overdue; default 1 min.
	Freshness time.Duration

	Logger   *slog.Logger   // default slog.Default()
	Observer ports.Observer // default none
}

// NewHandbookSync returns the stream that keeps the handbook replica true, and
// with it the region and city names of the store's projects.
func NewHandbookSync(
	broker ports.Broker, store ports.ReplicaStore, decode ports.HandbookDecoder, cfg HandbookConfig,
) *Stream[handbook.Record] {
	src, reporter := handbookSource(broker, decode, cfg), observe.New(ports.StreamHandbook, cfg.Logger, cfg.Observer)
	h := &replica.Handler{
		Store: store, Group: src.Group, Kinds: kindsOf(src.Topics), Reporter: reporter,
		InboxTTL:     positiveOr(cfg.InboxTTL, 7*24*time.Hour),
		ConflictWait: Backoff{Min: positiveOr(cfg.ConflictWait, 100*time.Millisecond)}.withDefaults(),
	}
	stream := newStream(src, broker, h, store, reporter, streamSettings{
		Settings: consume.Settings{
			BatchSize:   positiveOr(cfg.BatchSize, 5000),
			Concurrency: positiveOr(cfg.Concurrency, defaultConcurrency),
			CheckEvery:  positiveOr(cfg.CheckEvery, defaultCheckEvery),
			Retry:       cfg.Retry.withDefaults(),
			RetryApart:  true,
		},
		freshness: positiveOr(cfg.Freshness, time.Minute), verifyEvery: cfg.VerifyEvery,
	})
	stream.background = append(stream.background, h.ExpireMarks)
	return stream
}

func handbookSource(log ports.Log, decode ports.HandbookDecoder, cfg HandbookConfig) source.Source[handbook.Record] {
	stream := source.Stream{
		Name:  ports.StreamHandbook,
		Group: cmp.Or(cfg.Group, "pin-chessboard-handbook-sync"),
		Topics: []source.Topic{
			{Name: cmp.Or(cfg.CountriesTopic, "pin.handbook.countries.v1"), Kind: handbook.Country.String()},
			{Name: cmp.Or(cfg.RegionsTopic, "pin.handbook.regions.v1"), Kind: handbook.Region.String()},
			{Name: cmp.Or(cfg.CitiesTopic, "pin.handbook.cities.v1"), Kind: handbook.City.String()},
			{Name: cmp.Or(cfg.CurrenciesTopic, "pin.handbook.currencies.v1"), Kind: handbook.Currency.String()},
		},
		LetterTopic: cmp.Or(cfg.DeadLetterTopic, "pin.chessboard.handbook-sync-dlq.v1"),
	}
	return source.Source[handbook.Record]{Stream: stream, Log: log, Decoder: replica.Decoder(decode, kindsOf(stream.Topics))}
}

// kindsOf returns the kind of each topic. They must be in the order of handbook.Kinds.
func kindsOf(topics []source.Topic) map[string]handbook.Kind {
	kinds := map[string]handbook.Kind{}
	for i, kind := range handbook.Kinds() {
		kinds[topics[i].Name] = kind
	}
	return kinds
}
