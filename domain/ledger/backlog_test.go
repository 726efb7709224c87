package ledger_test

import (
	"slices"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

func TestWhatIsLeftOfAFirstBacklog(t *testing.T) {
	type spans = []event.Span
	open := ledger.StartAt(span(10, 50), 0)
	closed := open
	closed.Closed = true
	for name, c := range map[string]struct {
		starts []ledger.Entry
		stored int64
		bounds event.Span
		want   spans
	}{
		"not begun":       {bounds: span(10, 80), want: spans{span(10, 80)}},
		"begun":           {starts: []ledger.Entry{open}, stored: 20, bounds: span(10, 80), want: spans{span(20, 50)}},
		"stored":          {starts: []ledger.Entry{open}, stored: 50, bounds: span(10, 80)},
		"expired":         {starts: []ledger.Entry{open}, stored: 20, bounds: span(60, 80)},
		"truncated":       {starts: []ledger.Entry{open}, stored: 20, bounds: span(10, 20)},
		"closed":          {starts: []ledger.Entry{closed}, stored: 20, bounds: span(10, 80)},
		"with no end":     {starts: []ledger.Entry{ledger.StartAt(span(10, 0), 0)}, stored: 20, bounds: span(10, 80)},
		"with no backlog": {starts: []ledger.Entry{ledger.StartAt(span(10, 10), 0)}, bounds: span(10, 80)},
	} {
		stored := event.Positions{}
		if c.stored > 0 {
			stored[c.bounds.Partition] = c.stored
		}
		if got := ledger.FirstBacklog(spans{c.bounds}, stored, c.starts); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
