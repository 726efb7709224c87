package app

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/consume"
	"github.com/pin-chessboard/pinsync/app/internal/letters"
	"github.com/pin-chessboard/pinsync/app/internal/progress"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/app/internal/state"
	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// Stream keeps a copy, whose rows are of type R, true to its topics. Its methods
// are safe to call while it runs, here or in another process, and only Run
// joins the consumer group. All but Sample fail while the store is not migrated, or does not fit.
// If the stream was made with a blank name, a nil argument or a negative setting, they all say which.
//
// The store records the stream's definition: its group and topics, how its events are read, and its
// project table. A stream with another one leaves the copy alone, with a *definition.Mismatch,
// until [Stream.Reconfigure] is called.
type Stream[R any] struct {
	settings streamSettings
	names    source.Stream
	handler  handler[R]
	reporter task.Reporter

	topics       ports.Admin
	gate         *state.Gate[R]
	state        state.Group
	progress     progress.Tracker
	letters      letters.Reader
	letterWriter *letters.Writer
	loop         *consume.Loop[R]
	sampler      *Sampler
	// outbox is nil for a dimension.
	outbox ports.OutboxBacklog
	// recordsPerReading bounds the memory of a comparison.
	recordsPerReading int
	// background runs beside the loop.
	background []func(context.Context)
	// awaited says that WaitCaughtUp waits for finishBootstraps.
	awaited chan struct{}
	// storeVerdict and groupVerdict are those of Run's checks.
	storeVerdict, groupVerdict task.Verdict
	running                    atomic.Bool
	// counted is the number of entities that this instance last found.
	counted atomic.Int64
	// unresolvedLetters is the count that this instance last made, if it leads.
	unresolvedLetters atomic.Pointer[int64]
}

// handler is one sort of store: the replica or a dimension.
type handler[R any] interface {
	consume.Handler[R]
	// Decoder returns the decoder of the store's rows, and what identifies their columns.
	Decoder(ctx context.Context) (decoder source.Decoder[R], columns string, err error)

	// Key identifies row.
	Key(row *R) audit.Key
	// ParseKey reads a message's Kafka key as that of a row, if it can be one.
	ParseKey(m *event.Message) (audit.Key, bool)
	// Version returns row's, also if the rest of it could not be read.
	Version(row *R) int64
	// Rule returns the rule by which the consumer picks a row.
	Rule(ctx context.Context) (audit.Rule, error)
	// AsStored is that of a ports.DimensionStore. An event's row must pass it before its Digest counts.
	AsStored(ctx context.Context, rows []*R) error
	// Fingerprint returns what an audit compares of row. For a stored row, omitted is that
	// of its event's fingerprint.
	Fingerprint(row *R, omitted dimension.ColumnSet) audit.Fingerprint
	// Describe names a row for a report, as in "city 7".
	Describe(key audit.Key) string
	// Fields returns what Fingerprint's digest is of, and ShowVersion the version, as people read them.
	Fields(row *R, omitted dimension.ColumnSet) []audit.Field
	ShowVersion(row *R) audit.Value

	// Count returns the number of rows that come from topic.
	Count(ctx context.Context, topic string) (int64, error)
	// Rows returns the stored rows of keys.
	Rows(ctx context.Context, keys []audit.Key) ([]R, error)
	// Row returns a stored row or nil, and when it was written if the store records that.
	Row(ctx context.Context, key audit.Key) (*R, time.Time, error)
	// Versions returns the version of each of keys that has a row, and reads no more of it than it must.
	Versions(ctx context.Context, keys []audit.Key) (map[audit.Key]int64, error)
	// Scan gives every row of shard to page, and may give others too.
	Scan(ctx context.Context, shard *audit.Shard, page func([]R) error) error
	// AuditReferences reports the rows that refer to one which is not there.
	AuditReferences(ctx context.Context, report *audit.Report) error
	// AuditProjects reports the projects that show other names than the rows, and RefreshProjects mends them.
	AuditProjects(ctx context.Context, report *audit.Report) (audit.Names, error)
	RefreshProjects(ctx context.Context, names audit.Names, report *audit.Report) error
	// ExplainProject is AuditProjects for one project. It also returns the places whose names that shows.
	ExplainProject(ctx context.Context, id project.ID) (audit.Explanation, []handbook.Key, error)
	// ForecastNames says what the events of src would do to the projects.
	ForecastNames(ctx context.Context, src source.Source[R], meter *source.Meter) (project.Forecast, error)

	// FilledColumns and Fills are those of a ports.DimensionStore.
	FilledColumns(ctx context.Context) ([]string, error)
	Fills(row *R) []string
}

// checksPerPass is how many of Run's checks of the store may be late before a batch makes its own.
const checksPerPass = 2

// formatOf returns a config's Format, in which the decoder is Go code unless it says otherwise.
func formatOf(stated definition.Definition) definition.Definition {
	return definition.Merge(definition.Definition{definition.DecoderKey: definition.GoCode}, stated)
}

// streamSettings are a config with its defaults filled in.
type streamSettings struct {
	consume.Settings
	freshness, verifyEvery time.Duration
	repair                 bool
	// section is the stream's definition, without what its store adds.
	section definition.Section
	// addedValues reports whether the rows have values in columns that a release with no definitions
	// left alone. It is nil for the replica.
	addedValues func(context.Context) (bool, error)
}

func newStream[R any](
	sampler *Sampler, broker ports.Broker, store ports.Store, h handler[R], reporter task.Reporter, settings streamSettings,
) *Stream[R] {
	names := sampler.names
	if names.Check() == nil {
		reporter.Observer.Started(names.Name, names.Kinds())
	}
	group := state.Group{Store: store, Name: names.Group}
	s := &Stream[R]{
		settings: settings, names: names, handler: h, reporter: reporter, sampler: sampler, topics: broker,
		recordsPerReading: recordsPerReading,
		gate: &state.Gate[R]{
			Stream: names, Store: store, Sections: []definition.Section{settings.section}, Decoder: h.Decoder,
			ValidFor: checksPerPass * settings.CheckEvery,
		},
		state:        group,
		progress:     progress.Tracker{Stream: names, State: group},
		letters:      letters.Reader{Stream: names, State: group, Reporter: reporter},
		letterWriter: letters.NewWriter(broker, names.LetterTopic),
		awaited:      make(chan struct{}, 1),
	}
	s.loop = &consume.Loop[R]{
		Settings: settings.Settings, Gate: s.gate, State: group, Broker: broker, Handler: h, Letters: s.letterWriter, Reporter: reporter,
	}
	s.background = append(s.background, s.tendLetters, s.finishBootstraps, s.keepCensus)
	if settings.verifyEvery > 0 {
		s.background = append(s.background, s.auditWhenDue)
	}
	return s
}

// Name returns "handbook", or the name of the dimension.
func (s *Stream[R]) Name() string { return s.names.Name }

// Topics returns the topics that the stream reads.
func (s *Stream[R]) Topics() []string { return s.names.TopicNames() }

// DeadLetterTopic returns the topic that the stream writes its dead letters to.
func (s *Stream[R]) DeadLetterTopic() string { return s.names.LetterTopic }

// recheck comes before each of a long command's writes, since the definition may be replaced meanwhile.
func (s *Stream[R]) recheck(ctx context.Context) error {
	_, err := s.gate.Recheck(ctx)
	return err
}

// write stores a command's batch.
func (s *Stream[R]) write(ctx context.Context, b batch.Batch[R]) (result batch.Result[R], err error) {
	err = batch.RetryLockWaits(ctx, s.reporter, func(lockWaits int) (err error) {
		if err := s.recheck(ctx); err != nil {
			return err
		}
		b.LockWaits = lockWaits
		result, err = s.handler.Write(ctx, b)
		return err
	})
	return result, err
}
