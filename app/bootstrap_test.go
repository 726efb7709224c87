package app_test

import (
	"context"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/ports"
)

var oneByOne = app.HandbookConfig{BatchSize: 1, VerifyEvery: -1}

func (w *world) caughtUpWithin(stream *app.Stream[handbook.Record], limit time.Duration) bool {
	ctx, cancel := context.WithTimeout(w.Context(), limit)
	defer cancel()
	return stream.WaitCaughtUp(ctx) == nil
}

func TestAFirstBacklogGivesNoProjectAFormerName(t *testing.T) {
	inWorld(t, func(w *world) {
		w.addProject(1, 7, "Kazan")
		w.addProject(2, 8, "Outdated")
		w.send(city(7, "Former", 1), city(8, "Former", 1), city(7, "Kazan", 2), city(8, "Bugulma", 2), city(9, "Ufa", 1))
		stream := w.handbook(oneByOne)
		w.run(stream)
		w.equal("caught up before the next check", w.caughtUpWithin(stream, time.Second), true)
		w.equal("projects", []string{w.shown(1), w.shown(2)}, []string{"Tatarstan, Kazan v1", "Tatarstan, Bugulma v2"})
		w.equal("events", len(w.outbox()), 1)

		w.send(city(7, "Qazan", 3), city(9, "Ufa", 2))
		w.equal("after a later rename", w.shown(1), "Tatarstan, Qazan v2")
	})
}

func TestAFirstBacklogOfOneBatchRenamesAtOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		w.addProject(1, 7, "Kazan")
		w.send(city(7, "Former", 1), city(7, "Qazan", 2))
		w.run(w.handbook(app.HandbookConfig{}))
		w.equal("project", w.shown(1), "Tatarstan, Qazan v2")
	})
}

func TestProjectsAreReconciledAfterAStopAtAnyPointOfTheFirstBacklog(t *testing.T) {
	for _, stuckAt := range []string{"Qazan", "Ufa", "nothing"} {
		inWorld(t, func(w *world) {
			w.addProject(1, 7, "Kazan")
			w.send(city(7, "Former", 1), city(7, "Qazan", 2), city(9, "Ufa", 1))
			w.onWrite.set(func(r handbook.Record) error { return when(r.Name == stuckAt, errDown) })
			w.onRefresh.fail(errDown)
			stream := w.handbook(oneByOne)
			stop := w.run(stream)
			w.equal("caught up", w.caughtUpWithin(stream, time.Minute), false)
			stop()
			w.equal("project meanwhile", w.shown(1), "Tatarstan, Kazan v1")

			w.onWrite.heal()
			w.onRefresh.heal()
			w.run(w.handbook(oneByOne))
			w.pass(2 * time.Second)
			w.equal("project", w.shown(1), "Tatarstan, Qazan v2")
		})
	}
}

// markedLog shows three offsets after the cities' last message, as compaction or a transaction can leave.
type markedLog struct{ ports.Broker }

func (l markedLog) Bounds(ctx context.Context, topic string) ([]event.Span, error) {
	bounds, err := l.Broker.Bounds(ctx, topic)
	if topic == cities {
		bounds[0].To += 3
	}
	return bounds, err
}

func (l markedLog) Read(ctx context.Context, span event.Span) ([]event.Message, int64, error) {
	bounds, err := l.Broker.Bounds(ctx, span.Partition.Topic)
	if err != nil || span.From >= bounds[0].To {
		return nil, span.To, err
	}
	span.To = min(span.To, bounds[0].To)
	return l.Broker.Read(ctx, span)
}

func TestAFirstBacklogEndsThoughItsLastOffsetsHoldNoMessage(t *testing.T) {
	inWorld(t, func(w *world) {
		w.addProject(1, 7, "Kazan")
		w.send(city(7, "Qazan", 1))
		stream := app.NewHandbookSync(markedLog{w.broker}, w.store, jsoncodec.DecodeHandbook, oneByOne)
		w.run(stream)
		w.equal("caught up", w.caughtUpWithin(stream, time.Second), true)
		w.equal("project", w.shown(1), "Tatarstan, Qazan v2")
	})
}

func TestACopyThatBeganBeforeStartsHadAnEndHoldsNoRenameBack(t *testing.T) {
	inWorld(t, func(w *world) {
		bounds, err := w.broker.Bounds(w.Context(), cities)
		w.must(err)
		w.decide(ledger.StartAt(bounds[0], 0))
		w.addProject(1, 7, "Kazan")
		w.send(city(7, "Qazan", 1), city(9, "Ufa", 1))
		w.run(w.handbook(oneByOne))
		w.equal("project", w.shown(1), "Tatarstan, Qazan v2")
	})
}
