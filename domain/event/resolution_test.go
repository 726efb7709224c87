package event_test

import (
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
)

func TestAReplaysOutcomeDecidesItsLettersResolution(t *testing.T) {
	for _, test := range []struct {
		outcome             event.Outcome
		corrected, isStored bool
		want                event.Resolution
	}{
		{event.Applied, false, false, event.Replayed},
		{event.Duplicate, false, false, event.Replayed},
		{event.Stale, false, false, event.Superseded},
		{event.Stale, false, true, event.Replayed},
		{event.Stale, true, false, event.Corrected},
		{event.Dead, false, false, ""},
		{event.Dead, true, false, ""},
	} {
		if got, resolved := event.ResolutionOf(test.outcome, test.corrected, test.isStored); got != test.want || resolved != (test.want != "") {
			t.Errorf("%+v: got %q, %t", test, got, resolved)
		}
	}
}
