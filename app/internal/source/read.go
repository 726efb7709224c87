package source

import (
	"context"
	"fmt"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// Meter adds up the offsets that a command has read, for its progress bar.
type Meter struct {
	// Tell may be nil.
	Tell        func(done, total int64)
	done, total int64
}

// Expect raises the total.
func (m *Meter) Expect(offsets int64) { m.total += offsets }

// Advance counts offsets as read.
func (m *Meter) Advance(offsets int64) {
	m.done += offsets
	if m.Tell != nil {
		m.Tell(m.done, m.total)
	}
}

// ReadMessages gives every message within spans to page, in partition order.
func (s Stream) ReadMessages(ctx context.Context, spans []event.Span, m *Meter, page func(event.Partition, []event.Message) error) error {
	for _, span := range spans {
		m.Expect(span.To - span.From)
	}
	for _, span := range spans {
		for span.From < span.To {
			messages, next, err := s.Log.Read(ctx, span)
			if err != nil {
				return fmt.Errorf("read %s: %w", span.Partition.Topic, err)
			}
			if err := page(span.Partition, messages); err != nil {
				return err
			}
			m.Advance(min(next, span.To) - span.From)
			span.From = next
		}
	}
	return nil
}

// FirstMessage returns nil if compaction and transaction markers account for all
// the offsets of span.
func (s Stream) FirstMessage(ctx context.Context, span event.Span) (first *event.Message, err error) {
	for span.From < span.To && first == nil {
		messages, next, err := s.Log.Read(ctx, span)
		if err != nil {
			return nil, err
		}
		if len(messages) > 0 {
			first = &messages[0]
		}
		span.From = next
	}
	return first, nil
}

// Bounds returns what can be read now of all the stream's topics.
func (s Stream) Bounds(ctx context.Context) ([]event.Span, error) {
	var all []event.Span
	for _, topic := range s.Topics {
		spans, err := s.Log.Bounds(ctx, topic.Name)
		if err != nil {
			return nil, err
		}
		all = append(all, spans...)
	}
	return all, nil
}

// Read decodes every message within spans and gives it to each.
func (s Source[R]) Read(ctx context.Context, spans []event.Span, m *Meter, each func(event.Partition, *Event[R]) error) error {
	return s.ReadMessages(ctx, spans, m, func(partition event.Partition, messages []event.Message) error {
		for _, e := range s.Decode(messages) {
			if err := each(partition, e); err != nil {
				return err
			}
		}
		return nil
	})
}
