package ledger_test

import (
	"slices"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

func TestOpenOffsetsAreTheStragglersAndWhatFollowsTheBookmark(t *testing.T) {
	type spans = []event.Span
	bounds := span(10, 50)
	at := func(next int64) ledger.Entry { return ledger.BookmarkAt(bounds.Partition, next) }
	run := func(from, to int64) ledger.Entry { return ledger.Straggle(span(from, to)) }
	for name, c := range map[string]struct {
		marks ledger.Marks
		want  spans
	}{
		"no bookmark":              {ledger.Marks{run(2, 4)}, spans{bounds}},
		"a bookmark that expired":  {ledger.Marks{at(5), run(2, 4)}, spans{span(2, 4), span(5, 50)}},
		"runs of two processes":    {ledger.Marks{at(40), run(20, 30), run(20, 25), run(38, 45)}, spans{span(20, 30), span(38, 50)}},
		"a log that lost its tail": {ledger.Marks{at(60), run(55, 56)}, spans{bounds, span(55, 56)}},
	} {
		if got := c.marks.Open(bounds); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
