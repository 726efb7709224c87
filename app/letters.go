package app

import (
	"context"
	"slices"
	"time"

	"github.com/pin-chessboard/pinsync/app/internal/operate"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// LetterFilter selects dead letters by their source record. A letter must match
// every field that is set.
type LetterFilter struct {
	// IDs are those of event.Letter.ID, as "topic:partition:offset".
	IDs   []string
	Topic string
	Key   string
	Code  event.Code
	// Since and Until bound the Kafka timestamp; Until is excluded.
	Since, Until time.Time
}

func (f LetterFilter) matches(l event.Letter) bool {
	m := l.Source
	return (len(f.IDs) == 0 || slices.Contains(f.IDs, l.ID().String())) &&
		(f.Topic == "" || f.Topic == m.Topic) &&
		(f.Key == "" || f.Key == string(m.Key)) &&
		(f.Code == "" || f.Code == l.Defect.Code) &&
		(f.Since.IsZero() || !m.Timestamp.Before(f.Since)) &&
		(f.Until.IsZero() || m.Timestamp.Before(f.Until))
}

// DeadLetters gives each unresolved dead letter that matches filter to each. A
// record that was dead-lettered twice, as can happen after a crash, is given once.
func (s *Stream[R]) DeadLetters(ctx context.Context, filter LetterFilter, each func(event.Letter) error) error {
	if err := s.source.Check(); err != nil {
		return err
	}
	return s.operator.DeadLetters(ctx, filter.matches, &source.Meter{}, each)
}

// Discard resolves the dead letters that match filter without applying them, and
// returns how many. They stay in the topic until it expires them.
func (s *Stream[R]) Discard(ctx context.Context, filter LetterFilter) (int, error) {
	if err := s.source.Check(); err != nil {
		return 0, err
	}
	return s.operator.Discard(ctx, filter.matches)
}

// Skip has the consumer, wherever it runs, dead-letter the event at an offset as
// SKIPPED and go on, within CheckEvery. It is the way out for an event that fails with
// an error which pinsync cannot tell from an outage. at.UnixMilli is ignored.
func (s *Stream[R]) Skip(ctx context.Context, at event.Origin) error {
	if err := s.source.Check(); err != nil {
		return err
	}
	return s.operator.Skip(ctx, at)
}

// ReplayOptions says what to replay, and how.
type ReplayOptions struct {
	Filter LetterFilter
	// DryRun reports what would happen and changes nothing. On a dimension it
	// cannot foresee that the table would refuse a row.
	DryRun   bool
	Progress Progress
}

func (o ReplayOptions) internal() operate.ReplayOptions {
	return operate.ReplayOptions{Matches: o.Filter.matches, DryRun: o.DryRun, Meter: &source.Meter{Tell: o.Progress}}
}

// ReplayReport counts replayed events by outcome. Those that are Dead stay listed.
type ReplayReport struct {
	event.Tally
	// Resolved counts the letters that are no longer listed.
	Resolved int
	// StillDead gives the reasons of the first few events that failed again.
	StillDead []string
}

// Replay applies dead letters as the consumer would, and resolves those that no
// longer fail. It writes nothing to any topic: on the source topic, compaction
// would keep the old snapshot and other consumers would see it.
func (s *Stream[R]) Replay(ctx context.Context, opts ReplayOptions) (ReplayReport, error) {
	if err := s.source.Check(); err != nil {
		return ReplayReport{}, err
	}
	report, err := s.operator.Replay(ctx, opts.internal())
	return ReplayReport(report), err
}

// ReplayCorrected is Replay for events that someone has corrected. Each resolves the
// dead letter that its x-source-topic, x-original-partition and
// x-original-offset headers name, if there is one.
func (s *Stream[R]) ReplayCorrected(ctx context.Context, events []event.Message, opts ReplayOptions) (ReplayReport, error) {
	if err := s.source.Check(); err != nil {
		return ReplayReport{}, err
	}
	report, err := s.operator.ReplayCorrected(ctx, events, opts.internal())
	return ReplayReport(report), err
}
