package app

import (
	"context"
	"fmt"
	"slices"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// Skip has the consumer, wherever it runs, dead-letter the event at an offset as
// SKIPPED and go on, within CheckEvery. It is the way out for an event that fails with
// an error which pinsync cannot tell from an outage. A skip is used up by its letter.
// at.UnixMilli is ignored.
func (s *Stream[R]) Skip(ctx context.Context, at event.Origin) error {
	if _, err := s.gate.Check(ctx); err != nil {
		return err
	}
	if s.names.KindOf(at.Topic) == "" {
		return fmt.Errorf("the %s stream does not read topic %q", s.Name(), at.Topic)
	}
	stored, err := s.state.Positions(ctx)
	if err != nil {
		return err
	}
	all, err := s.names.Log.Bounds(ctx, at.Topic)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(all, func(bounds event.Span) bool { return bounds.Partition.Index == at.Partition })
	switch {
	case i < 0:
		return fmt.Errorf("topic %s has no partition %d", at.Topic, at.Partition)
	case at.Offset < all[i].From || at.Offset >= all[i].To:
		return fmt.Errorf("there is no event at %s: the partition starts at %d and ends before %d", at, all[i].From, all[i].To)
	case at.Offset < stored.Rest(all[i]).From:
		return fmt.Errorf("the stream is already past %s", at)
	}

	m, err := s.names.FirstMessage(ctx, event.Span{Partition: all[i].Partition, From: at.Offset, To: at.Offset + 1})
	if err != nil {
		return err
	}
	if m == nil || m.Value == nil {
		return fmt.Errorf("there is no event at %s, only a tombstone, a transaction's marker or a gap", at)
	}
	origin := m.Origin()
	entries, err := s.state.EntriesIn(ctx, ledger.RangesOf([]event.Origin{origin}), ledger.DecisionKinds()...)
	if err != nil {
		return err
	}
	decided := ledger.Decisions{}
	decided.Add(entries)
	skip := decided[origin].Skip(origin)
	if len(skip) == 0 {
		return fmt.Errorf("the stream already passes over %s, which was discarded, corrected or overruled", at)
	}
	return s.state.Record(ctx, skip...)
}
