package app

import (
	"context"
	"slices"

	"github.com/pin-chessboard/pinsync/app/internal/letters"
	"github.com/pin-chessboard/pinsync/app/internal/progress"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

// snapshot is how far a copy had come when a reading began.
type snapshot[R any] struct {
	*comparison[R]
	extent progress.Extent
	// consumed has the offset in each partition before which every event is stored.
	consumed   event.Positions
	unresolved letters.Set
}

// takeSnapshot also gives each unresolved letter to each.
func (c *comparison[R]) takeSnapshot(ctx context.Context, each func(event.Letter)) (*snapshot[R], error) {
	s := &snapshot[R]{comparison: c, consumed: event.Positions{}}
	// Positions come first: whatever they cover is in the letters and rows that are read later. The
	// ledger comes after the letters, so a letter that is resolved meanwhile is in one of the two.
	stored, err := c.state.Positions(ctx)
	if err != nil {
		return nil, err
	}
	err = c.letters.Unresolved(ctx, &source.Meter{}, func(letter event.Letter) error {
		s.unresolved.Add(letter.ID())
		each(letter)
		return nil
	})
	if unlessNoTopic(err) != nil {
		return nil, err
	}
	s.extent, err = c.progress.Extent(ctx, c.Topics()...)
	for _, bounds := range s.extent.Bounds {
		s.consumed[bounds.Partition] = stored.Rest(bounds).From
	}
	return s, err
}

// audited is an event, and the same as the domain takes it.
type audited[R any] struct {
	audit.Event
	decoded *source.Event[R]
	// row is decoded's as it would be stored, or nil unless HasRow.
	row *R
}

// read gives the events within spans to each, with what the ledger says of them. If shard is not nil,
// it may leave out those of other shards.
func (s *snapshot[R]) read(ctx context.Context, spans []event.Span, shard *audit.Shard, m *source.Meter, each func(audited[R]) error) error {
	return s.source.ReadMessages(ctx, spans, m, func(partition event.Partition, messages []event.Message) error {
		if shard != nil && s.keyed {
			messages = slices.DeleteFunc(messages, func(m event.Message) bool {
				key, isID := s.handler.ParseKey(&m)
				return isID && !shard.Has(key)
			})
		}
		events := s.source.Decode(messages)
		if s.selects != nil {
			events = slices.DeleteFunc(events, func(e *source.Event[R]) bool { return !s.selects(e) })
		}
		if len(events) == 0 {
			return nil
		}
		first, last := events[0].Message.Offset, events[len(events)-1].Message.Offset
		decided, err := s.decisions(ctx, ledger.Range{Topic: partition.Topic, Partition: partition.Index, First: first, Last: last})
		if err != nil {
			return err
		}
		rows, err := source.StoredForms(ctx, events, s.handler.AsStored)
		if err != nil {
			return err
		}
		for i, e := range events {
			if err := each(s.audit(e, rows[i], partition, decided)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *comparison[R]) decisions(ctx context.Context, ranges ...ledger.Range) (ledger.Decisions, error) {
	entries, err := c.state.EntriesIn(ctx, ranges, ledger.DecisionKinds()...)
	decided := ledger.Decisions{}
	decided.Add(entries)
	return decided, err
}

func (s *snapshot[R]) audit(e *source.Event[R], row *R, partition event.Partition, decided ledger.Decisions) audited[R] {
	origin := e.Message.Origin()
	next := audit.Event{
		Origin: origin, HasRow: e.Storable(), Defective: e.Defect != nil, OwnTime: !e.Meta.TimeFromKafka,
		Consumed: origin.Offset < s.consumed[partition], Decision: decided[origin],
	}
	next.Decision.Unresolved = s.unresolved.Has(origin)
	next.Decision.Overruled = next.Decision.Overruled != s.dryChanges.Has(origin)
	if next.HasRow {
		next.Snapshot = s.handler.Fingerprint(row, 0)
	}
	return audited[R]{next, e, row}
}

// readFrom gives the events from the positions in cursor on to each, and moves those to the topics' ends.
func (s *snapshot[R]) readFrom(ctx context.Context, cursor event.Positions, each func(audited[R]) error) error {
	rest, err := s.source.Bounds(ctx)
	if err != nil {
		return err
	}
	for i, bounds := range rest {
		rest[i] = cursor.Rest(bounds)
		cursor[bounds.Partition] = bounds.To
	}
	return s.read(ctx, rest, nil, &source.Meter{}, each)
}

// ends returns the offsets at which the topics ended.
func (s *snapshot[R]) ends() event.Positions {
	ends := event.Positions{}
	for _, bounds := range s.extent.Bounds {
		ends[bounds.Partition] = bounds.To
	}
	return ends
}
