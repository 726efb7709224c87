package ledger_test

import (
	"math"
	"slices"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

func TestRangesJoinNeighboursAndNothingElse(t *testing.T) {
	got := ledger.RangesOf([]event.Origin{
		{Topic: "b", Offset: 5}, {Topic: "a", Offset: math.MaxInt64}, {Topic: "a", Offset: math.MinInt64},
		{Topic: "b", Offset: 1}, {Topic: "b", Offset: 5}, {Topic: "b", Offset: 500}, {Topic: "b", Partition: 1, Offset: 501},
	})
	want := []ledger.Range{
		{Topic: "a", First: math.MinInt64, Last: math.MinInt64}, {Topic: "a", First: math.MaxInt64, Last: math.MaxInt64},
		{Topic: "b", First: 1, Last: 5}, {Topic: "b", First: 500, Last: 500}, {Topic: "b", Partition: 1, First: 501, Last: 501},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
