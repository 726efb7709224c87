package consume

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

var (
	errFetch = errors.New("fetch a batch again")
	// errLogChanged ends the membership. The next one starts from the stored position, and so
	// learns what became of the log.
	errLogChanged = errors.New("the topic was deleted or truncated while its events waited")
)

// fetch gives the parts that were let go their events again.
func (m *member[R]) fetch(ctx context.Context, parts []*part[R], src source.Source[R]) error {
	for _, p := range parts {
		if p.held() {
			continue
		}
		messages, err := m.readAgain(ctx, p)
		if err != nil {
			return fmt.Errorf("%w: %w", errFetch, err)
		}
		p.hold(messages)
		p.decode(src)
	}
	return nil
}

// readAgain returns what the log still has of p. What retention took is recorded as lost. What
// compaction took has a later event.
func (m *member[R]) readAgain(ctx context.Context, p *part[R]) ([]event.Message, error) {
	if _, err := m.logStart(ctx, p.span); err != nil {
		return nil, err
	}
	messages := make([]event.Message, 0, len(p.offsets))
	span := event.Span{Partition: p.span.Partition, From: p.offsets[0], To: p.offsets[len(p.offsets)-1] + 1}
	err := m.source.ReadMessages(ctx, []event.Span{span}, &source.Meter{}, func(_ event.Partition, page []event.Message) error {
		messages = append(messages, page...)
		return nil
	})
	if err != nil || len(messages) >= len(p.offsets) {
		return messages, err
	}

	start, err := m.logStart(ctx, p.span)
	if err != nil {
		return nil, err
	}
	span.To = min(span.To, start)
	if span.From >= span.To {
		return messages, nil
	}
	return messages, m.recordLoss(ctx, span)
}

// logStart returns where the partition of span starts now, or errLogChanged if it does not reach the span's end.
func (m *member[R]) logStart(ctx context.Context, span event.Span) (int64, error) {
	all, err := m.source.Log.Bounds(ctx, span.Partition.Topic)
	if err != nil && !errors.Is(err, ports.ErrNoTopic) {
		return 0, err
	}
	i := slices.IndexFunc(all, func(bounds event.Span) bool { return bounds.Partition == span.Partition })
	if i < 0 || all[i].To < span.To {
		return 0, fmt.Errorf("%s: %w", span.Partition.Topic, errLogChanged)
	}
	return all[i].From, nil
}
