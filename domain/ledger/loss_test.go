package ledger_test

import (
	"slices"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

var partition = event.Partition{Topic: "t", TopicID: [16]byte{1}}

func span(from, to int64) event.Span { return event.Span{Partition: partition, From: from, To: to} }

func TestOnlyWhatWasRemovedBeforeItWasStoredIsLost(t *testing.T) {
	type spans = []event.Span
	ofThePredecessor := event.Span{Partition: event.Partition{Topic: "t"}, To: 50}
	for name, c := range map[string]struct {
		stored          event.Positions
		starts, known   []ledger.Entry
		recorded, fresh spans
	}{
		"a new copy":              {},
		"an empty one":            {stored: event.Positions{partition: 0}, fresh: spans{span(0, 50)}},
		"one that fell behind":    {stored: event.Positions{partition: 10}, fresh: spans{span(10, 50)}},
		"one that kept up":        {stored: event.Positions{partition: 50}},
		"one that began at 40":    {starts: []ledger.Entry{ledger.StartAt(span(40, 45), 0)}, fresh: spans{span(40, 50)}},
		"a loss that is accepted": {stored: event.Positions{partition: 10}, known: []ledger.Entry{ledger.Accept(span(10, 50))}},
		"a loss of an earlier topic": {
			stored: event.Positions{partition: 10}, known: []ledger.Entry{ledger.Accept(ofThePredecessor)}, fresh: spans{span(10, 50)},
		},
		"losses that a restore widens": {
			stored: event.Positions{partition: 10}, known: []ledger.Entry{ledger.Lose(span(35, 40)), ledger.Lose(span(20, 30))},
			recorded: spans{span(20, 30), span(35, 40)}, fresh: spans{span(10, 20), span(30, 35), span(40, 50)},
		},
	} {
		got := ledger.FindLosses(spans{span(0, 50)}, ledger.WithStarts(c.stored, c.starts), c.known)
		if !slices.Equal(got.Recorded, c.recorded) || !slices.Equal(got.Fresh, c.fresh) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestACopyBeginsAtTheLogsStartUnlessRetentionHasPassedItsGroup(t *testing.T) {
	for committed, want := range map[int64]int64{0: 50, 10: 10, 70: 50} {
		if got := ledger.StartAt(span(50, 80), committed).Origin.Offset; got != want {
			t.Errorf("with the offset %d: got %d, want %d", committed, got, want)
		}
	}
}
