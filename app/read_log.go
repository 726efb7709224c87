package app

import (
	"context"
	"fmt"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// Progress is told how many offsets a long command has read, out of a total
// that may grow. It may be nil.
type Progress func(done, total int64)

// meter adds up a command's reading for its Progress.
type meter struct {
	tell        Progress
	done, total int64
}

func (m *meter) expect(spans []event.Span) {
	for _, span := range spans {
		m.total += span.To - span.From
	}
}

func (m *meter) advance(offsets int64) {
	if m.done += offsets; m.tell != nil {
		m.tell(m.done, m.total)
	}
}

// readSpans gives every message within spans to page, in partition order.
func readSpans(ctx context.Context, log ports.Log, spans []event.Span, m *meter, page func(event.Partition, []event.Message) error) error {
	m.expect(spans)
	for _, span := range spans {
		for span.From < span.To {
			messages, next, err := log.Read(ctx, span)
			if err != nil {
				return fmt.Errorf("read %s: %w", span.Partition.Topic, err)
			}
			if err := page(span.Partition, messages); err != nil {
				return err
			}
			m.advance(min(next, span.To) - span.From)
			span.From = next
		}
	}
	return nil
}

// firstMessages returns the first messages of span. It has none if compaction
// and transaction markers account for all its offsets.
func firstMessages(ctx context.Context, log ports.Log, span event.Span) (messages []event.Message, err error) {
	for span.From < span.To && len(messages) == 0 && err == nil {
		messages, span.From, err = log.Read(ctx, span)
	}
	return messages, err
}

// bounds returns what can be read now of all the stream's topics.
func (s *Stream[R]) bounds(ctx context.Context) ([]event.Span, error) {
	var all []event.Span
	for _, src := range s.sources {
		spans, err := s.broker.Bounds(ctx, src.topic)
		if err != nil {
			return nil, err
		}
		all = append(all, spans...)
	}
	return all, nil
}

// readItems decodes every message within spans and gives it to each.
func (s *Stream[R]) readItems(ctx context.Context, spans []event.Span, m *meter, each func(event.Partition, *item[R]) error) error {
	return readSpans(ctx, s.broker, spans, m, func(partition event.Partition, messages []event.Message) error {
		for _, it := range s.decode(messages) {
			if err := each(partition, it); err != nil {
				return err
			}
		}
		return nil
	})
}
