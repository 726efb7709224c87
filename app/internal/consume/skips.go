package consume

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/pin-chessboard/pinsync/app/internal/ledger"
	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// skips are the events that an operator has told the consumer to dead-letter.
type skips struct {
	origins atomic.Pointer[map[event.Origin]bool]
	// added wakes the partitions that wait to be retried.
	added chan struct{}
}

func (s *skips) load(ctx context.Context, book ledger.Book) error {
	origins, err := book.Skipped(ctx)
	if err != nil {
		return fmt.Errorf("read the skipped events: %w", err)
	}
	if before := s.origins.Swap(&origins); before != nil && len(origins) > len(*before) {
		select {
		case s.added <- struct{}{}:
		default:
		}
	}
	return nil
}

// markSkipped gives each skipped event among events its defect.
func markSkipped[R any](s *skips, events []*source.Event[R]) {
	origins := s.origins.Load()
	if origins == nil || len(*origins) == 0 {
		return
	}
	for _, e := range events {
		if e.Storable() && (*origins)[e.Message.Origin()] {
			e.Defect = event.Defectf(event.CodeSkipped, "an operator skipped it")
		}
	}
}
