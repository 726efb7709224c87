package app_test

import (
	"context"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
)

func timed(fn func()) time.Duration {
	began := time.Now()
	fn()
	return time.Since(began)
}

func TestShutdownInterruptsTheWaitAndCommitsNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		w.onCommit.fail(errDown)
		stop := w.run(w.handbook(app.HandbookConfig{}))
		w.send(city(1, "Omsk", 1))
		w.pass(70 * time.Second)
		w.equal("time to stop", timed(stop), time.Duration(0))
		w.equal("offset", w.committed(cities), 0)
	})
}

func TestShutdownFlushesHalfABatch(t *testing.T) {
	inWorld(t, func(w *world) {
		stop := w.run(w.dimension(app.DimensionConfig{BatchSize: 4}))
		w.send(developer(1, "Northstone", 1), developer(2, "Brickwell", 1))
		w.equal("time to stop", timed(stop), time.Duration(0))
		w.equal("developers", w.developerNames(), names{1: "Northstone", 2: "Brickwell"})
		w.equal("offset", w.committed(developers), 2)
	})
}

func TestShutdownTriesItsFlushOnlyOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		w.onInsert.fail(errDown)
		stop := w.run(w.dimension(app.DimensionConfig{}))
		w.send(developer(1, "Northstone", 1))
		w.equal("time to stop", timed(stop), time.Duration(0))
		w.equal("inserts", len(w.onInsert.calls()), 1)
		w.equal("offset", w.committed(developers), 0)
	})
}

func TestShutdownGivesATransactionFiveSeconds(t *testing.T) {
	for takes, offset := range map[time.Duration]int{3 * time.Second: 1, time.Hour: 0} {
		inWorld(t, func(w *world) {
			w.onCommit.set(func(ctx context.Context) error {
				select {
				case <-time.After(takes):
				case <-ctx.Done():
				}
				return ctx.Err()
			})
			stop := w.run(w.handbook(app.HandbookConfig{}))
			w.send(city(1, "Omsk", 1))
			w.equal("time to stop", timed(stop), min(takes, 5*time.Second))
			w.equal("offset", w.committed(cities), offset)
		})
	}
}

func TestShutdownLeavesTheGroup(t *testing.T) {
	inWorld(t, func(w *world) {
		stop := w.run(w.handbook(app.HandbookConfig{}))
		w.run(w.handbook(app.HandbookConfig{}))
		stop()
		w.send(city(1, "Omsk", 1), region(2, "Altai", 1))
		w.equal("what the other instance stored", w.tally(), event.Tally{Applied: 2})
	})
}
