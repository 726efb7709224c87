package app

import (
	"context"
	"log/slog"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// Stream keeps a copy, whose rows are of type R, true to its topics. Its methods
// are safe to call while it runs, here or in another process, and only Run
// joins the consumer group.
type Stream[R any] struct {
	streamSettings
	reporter
	broker  ports.Broker
	ledger  ports.Ledger
	sink    sink[R]
	auditor auditor[R]
	// burying lets one batch write dead letters at a time: the broker refuses those
	// in flight together, and only one that is too large by itself may be cut.
	burying *semaphore.Weighted
}

type streamSettings struct {
	sources     []source
	group       string
	letterTopic string
	batchSize   int
	lanes       int
	linger      time.Duration
	checkEvery  time.Duration
	retry       Backoff
	// retryApart retries each partition of a failed batch alone, for a store that can
	// fail on one table or row. A dimension fails as a whole, and small inserts harm it.
	retryApart bool
}

// source is a topic, and the kind that its events count as in logs and metrics.
type source struct{ topic, kind string }

// sink is what the consume loop needs to know about one sort of store.
type sink[R any] interface {
	// decode fills in the row and metadata of it, and validates them.
	decode(it *item[R], horizon time.Time) error
	// store applies items as one batch and sets their outcomes. If it has to give
	// some of them a defect instead, it returns errSetAside.
	store(ctx context.Context, items []*item[R], how write) (written, error)
	// positions returns nil if the store keeps none.
	positions(ctx context.Context) (event.Positions, error)
	ping(ctx context.Context) error
	// tidy does the store's housekeeping until ctx ends.
	tidy(ctx context.Context)
	logStored(ctx context.Context, items []*item[R], spans []event.Span, done written)
}

// auditor is what verifying and rebuilding need to know about one sort of store.
type auditor[R any] interface {
	identify(row *R) (audit.Key, audit.Version)
	describe(key audit.Key) string
	count(ctx context.Context, topic string) (int64, error)
	scan(ctx context.Context, report *Report, page func([]R) error) error
	// checkProjects reports the projects that show an outdated name and, if
	// repair is set, refreshes them.
	checkProjects(ctx context.Context, report *Report, repair bool) error
}

// write says how a batch is to be stored.
type write struct {
	purpose purpose
	// spans is what the batch covers of each partition, when consuming.
	spans []event.Span
	// wary says that the batch has met a conflict, so it takes no short cut.
	wary bool
}

type purpose uint8

const (
	consuming purpose = iota
	replaying
	rehearsing // a replay that changes nothing
	repairing
)

// written is what storing a batch did.
type written struct {
	rows    int
	refresh refreshed
	took    time.Duration
}

func newStream[R any](settings streamSettings, r reporter, broker ports.Broker, ledger ports.Ledger) *Stream[R] {
	kinds := make([]string, len(settings.sources))
	for i, src := range settings.sources {
		kinds[i] = src.kind
	}
	r.observer.Started(r.name, kinds)
	return &Stream[R]{streamSettings: settings, reporter: r, broker: broker, ledger: ledger, burying: semaphore.NewWeighted(1)}
}

// Name returns "handbook", or the name of the dimension.
func (s *Stream[R]) Name() string { return s.name }

// Topics returns the topics that the stream reads.
func (s *Stream[R]) Topics() []string {
	topics := make([]string, len(s.sources))
	for i, src := range s.sources {
		topics[i] = src.topic
	}
	return topics
}

// DeadLetterTopic returns the topic that the stream writes its dead letters to.
func (s *Stream[R]) DeadLetterTopic() string { return s.letterTopic }

// kindOf returns "" for a topic that the stream does not read.
func (s *streamSettings) kindOf(topic string) string {
	for _, src := range s.sources {
		if src.topic == topic {
			return src.kind
		}
	}
	return ""
}

func partitionAttr(p event.Partition) slog.Attr {
	return slog.Group("", "topic", p.Topic, "partition", p.Index)
}
