package event_test

import (
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
)

func TestAReplaysOutcomeDecidesItsLettersResolution(t *testing.T) {
	for _, test := range []struct {
		outcome   event.Outcome
		corrected bool
		want      event.Resolution
	}{
		{event.Applied, false, event.Replayed},
		{event.Duplicate, false, event.Replayed},
		{event.Stale, false, event.Superseded},
		{event.Stale, true, event.Corrected},
		{event.Dead, false, ""},
		{event.Dead, true, ""},
	} {
		if got, resolved := event.ResolutionOf(test.outcome, test.corrected); got != test.want || resolved != (test.want != "") {
			t.Errorf("%+v: got %q, %t", test, got, resolved)
		}
	}
}
