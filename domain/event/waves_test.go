package event_test

import (
	"slices"
	"testing"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/event"
)

func TestAWaveHasOneEventOfEachAggregateInOutboxOrder(t *testing.T) {
	a, b, c := uuid.UUID{1}, uuid.UUID{2}, uuid.UUID{3}
	got, want := event.Waves([]uuid.UUID{a, b, a, c, a, b}), [][]int{{0, 1, 3}, {2, 5}, {4}}
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}
}
