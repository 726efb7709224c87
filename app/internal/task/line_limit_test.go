package task_test

import (
	"bytes"
	"log/slog"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/domain/event"
)

func TestPastTheRateABatchCostsTheSameWhateverItsSize(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reporter := task.NewReporter("handbook", slog.New(slog.NewJSONHandler(new(bytes.Buffer), nil)), nil)
		allocations := func(events int) float64 {
			outcomes := slices.All(slices.Repeat([]event.Outcome{event.Applied}, events))
			return testing.AllocsPerRun(10, func() { reporter.LogOutcomes(t.Context(), nil, outcomes, func(int, slog.Level) {}) })
		}
		// The race detector makes the logger's pools drop a buffer now and then.
		if few, many := allocations(1000), allocations(100_000); many > few+10 {
			t.Errorf("%v allocations for a thousand events, and %v for a hundred thousand", few, many)
		}
	})
}
