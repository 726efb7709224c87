package event_test

import (
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
)

func TestOnlyWhatWasRemovedBeforeItWasStoredIsLost(t *testing.T) {
	p := event.Partition{Topic: "t"}
	for name, c := range map[string]struct {
		stored event.Positions
		want   int64
	}{
		"a new copy":           {event.Positions{}, 0},
		"an empty one":         {event.Positions{p: 0}, 50},
		"one that fell behind": {event.Positions{p: 10}, 40},
		"one that kept up":     {event.Positions{p: 50}, 0},
	} {
		span, lost := c.stored.Lost(event.Span{Partition: p, To: 50})
		if lost != (c.want > 0) || lost && span.To-span.From != c.want {
			t.Errorf("%s: got %+v, %t; want %d offsets", name, span, lost, c.want)
		}
	}
}

func TestACopyBeginsAtTheLogsStartUnlessRetentionHasPassedItsGroup(t *testing.T) {
	for committed, want := range map[int64]int64{0: 50, 10: 10, 70: 50} {
		if got := event.Baseline(event.Span{From: 50, To: 80}, committed); got != want {
			t.Errorf("with the offset %d: got %d, want %d", committed, got, want)
		}
	}
}
