package app_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
	"github.com/pin-chessboard/pinsync/ports/portmock"
)

func TestAnUnmigratedStoreIsWaitedForInOneLineAndOutsideTheGroup(t *testing.T) {
	for topic, group := range map[string]string{cities: handbookGroup, developers: developerGroup} {
		inWorld(t, func(w *world) {
			var logged strings.Builder
			w.store.Break(ports.ErrNotMigrated)
			w.table.Break(ports.ErrNotMigrated)
			w.send(city(1, "Omsk", 1), developer(1, "A", 1))
			var stop func()
			if topic == cities {
				stop = w.run(w.handbook(app.HandbookConfig{Logger: lines(&logged)}))
			} else {
				stop = w.run(w.dimension(app.DimensionConfig{Logger: lines(&logged)}))
			}
			w.pass(45 * time.Second)
			members, err := w.broker.Members(w.Context(), group)
			w.must(err)
			w.equal("members", len(members), 0)

			w.store.Break(nil)
			w.table.Break(nil)
			w.pass(10 * time.Second)
			w.equal("offset once it is migrated", w.committed(topic), 1)
			stop()
			waiting, _, _ := strings.Cut(logged.String(), "level=INFO msg=recovered")
			w.equal("lines", strings.Count(waiting, "level=ERROR")+strings.Count(waiting, "level=WARN"), 1)
			w.contains("log", waiting, `dependency=store error="the store is not migrated"`)
		})
	}
}

func TestTheRelayWaitsForAnUnmigratedOutboxInOneLine(t *testing.T) {
	inWorld(t, func(w *world) {
		var logged strings.Builder
		outbox := &portmock.OutboxMock{
			EnqueuedFunc:    w.store.Enqueued,
			BacklogFunc:     func(context.Context) (ports.Backlog, error) { return ports.Backlog{}, ports.ErrNotMigrated },
			DefinitionsFunc: func(context.Context) (definition.Records, error) { return nil, ports.ErrNotMigrated },
		}
		stop := w.run(app.NewRelay(&portmock.PublisherMock{}, outbox, app.RelayConfig{Logger: lines(&logged)}))
		w.pass(59 * time.Second)
		stop()
		w.equal("lines", strings.Count(logged.String(), "\n"), 1)
	})
}

func TestNoCommandUsesAStoreThatDoesNotFit(t *testing.T) {
	inWorld(t, func(w *world) {
		ctx := w.Context()
		stream := w.withLetters(city(1, "Bad", 1))
		misfit := errors.New("a column is missing")
		w.store.Break(misfit)
		errs := map[string]error{}
		_, errs["Status"] = stream.Status(ctx)
		_, errs["Verify"] = stream.Verify(ctx, nil)
		_, errs["Explain"] = stream.Explain(ctx, "city", "1", nil)
		_, errs["Rebuild"] = stream.Rebuild(ctx, nil)
		_, errs["Replay"] = stream.Replay(ctx, app.ReplayOptions{})
		_, errs["ReplayCorrected"] = stream.ReplayCorrected(ctx, []event.Message{city(1, "Omsk", 1)}, app.ReplayOptions{})
		_, errs["Discard"] = stream.Discard(ctx, app.LetterFilter{All: true})
		errs["DeadLetters"] = stream.DeadLetters(ctx, app.LetterFilter{}, func(event.Letter) error { return nil })
		errs["Skip"] = stream.Skip(ctx, event.Origin{Topic: cities})
		for command, err := range errs {
			w.equal("the error of "+command, err, misfit)
		}
		_, err := stream.Sample(ctx, 1)
		w.must(err)
	})
}

func TestAStreamStopsWritingWhileItsStoreDoesNotFit(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run(w.handbook(app.HandbookConfig{}))
		w.store.Break(errors.New("a column is missing"))
		w.pass(2 * time.Second)
		w.send(city(1, "Omsk", 1))
		w.pass(time.Hour)
		w.equal("transactions", len(w.onCommit.calls()), 0)
		w.store.Break(nil)
		w.pass(time.Minute)
		w.equal("offset once it fits", w.committed(cities), 1)
	})
}

func TestAStoresNextFaultIsLoggedSoonAfterOneIsMended(t *testing.T) {
	inWorld(t, func(w *world) {
		var logged strings.Builder
		w.store.Break(errors.New("the first fault"))
		stop := w.run(w.handbook(app.HandbookConfig{Logger: lines(&logged)}))
		w.store.Break(errors.New("the second fault"))
		w.pass(30 * time.Second)
		stop()
		w.equal("lines about the second", strings.Count(logged.String(), "the second fault"), 1)
	})
}
