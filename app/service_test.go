package app_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// service has the handbook's stream, its relay and the developers' stream.
func (w *world) service() *app.Service {
	relay := app.NewRelay(w.broker, w.store, app.RelayConfig{})
	service, err := app.NewService(app.ServiceConfig{}, w.handbook(app.HandbookConfig{}), relay, w.dimension(app.DimensionConfig{}))
	w.must(err)
	return service
}

func TestNewServiceRefusesPartsThatCannotWork(t *testing.T) {
	inWorld(t, func(w *world) {
		replica, developers := w.handbook(app.HandbookConfig{}), w.dimension(app.DimensionConfig{})
		for want, parts := range map[string][]app.Part{
			"needs a stream or a relay":    nil,
			"has no relay":                 {replica, developers},
			"part 2 of the service is nil": {replica, (*app.Relay)(nil)},
			"part 1 of the service is nil": {nil},
			`named "developer"`:            {developers, w.dimension(app.DimensionConfig{})},
		} {
			_, err := app.NewService(app.ServiceConfig{}, parts...)
			w.contains("error", fmt.Sprint(err), want)
		}
		_, err := app.NewService(app.ServiceConfig{RelayElsewhere: true}, replica)
		w.must(err)
	})
}

func TestServiceIsReadyFromCatchingUpUntilItStops(t *testing.T) {
	inWorld(t, func(w *world) {
		w.send(city(1, "Omsk", 1), developer(1, "Alatau", 1))
		service := w.service()
		w.contains("before Run", fmt.Sprint(service.Started()), "outbox: its first checks are not done")

		stop := w.run(service)
		w.must(service.Started())
		w.contains("while a batch fills", fmt.Sprint(service.Ready()), "developer: catching up")
		w.must(service.WaitReady(w.Context()))
		w.equal("offsets", []int{w.committed(cities), w.committed(developers)}, []int{1, 1})

		w.store.Break(errDown)
		w.pass(time.Minute)
		w.equal("in a later outage", service.Ready(), nil)
		stop()
		w.contains("after Run", fmt.Sprint(service.Started()), "handbook: stopped")
	})
}

func TestServiceWithAStuckPartitionHasStartedAndNamesIt(t *testing.T) {
	inWorld(t, func(w *world) {
		w.onWrite.set(func(r handbook.Record) error { return when(r.Name == "Odd", errDown) })
		w.send(city(1, "Fine", 1), city(2, "Odd", 1), city(3, "Fine", 1), region(2, "Altai", 1))
		holder := w.service()
		w.run(holder)
		w.pass(5 * time.Minute)
		w.equal("the holder's cause", holder.Ready(), errDown)

		newcomer := w.service()
		w.run(newcomer)
		w.pass(time.Minute)
		for _, service := range []*app.Service{holder, newcomer} {
			w.must(service.Started())
			reasons, _ := errors.AsType[app.NotReady](service.Ready())
			w.equal("streams that are not ready", len(reasons), 1)
			w.contains("reason", reasons.Error(), "handbook: catching up, with a backlog of 2 that has not moved for ")
			w.contains("reason", reasons.Error(), "the next event is "+cities+":0:1")
		}
	})
}

func TestServiceHasNotStartedUntilEveryCheckPasses(t *testing.T) {
	inWorld(t, func(w *world) {
		w.table.Break(ports.ErrNotMigrated)
		leave := w.broker.AddForeignMember(handbookGroup, "rdkafka")
		service := w.service()
		w.run(service)
		ctx, cancel := context.WithTimeout(w.Context(), time.Minute)
		defer cancel()
		for _, err := range []error{service.WaitReady(ctx), service.Started()} {
			w.equal("the handbook's reason", err, definition.ErrForeignMember)
			w.contains("the dimension's reason", fmt.Sprint(err), "developer: the store is not migrated")
		}

		w.table.Break(nil)
		w.pass(time.Minute)
		reasons, _ := errors.AsType[app.NotReady](service.Started())
		w.equal("reasons once it is migrated", len(reasons), 1)
		leave()
	})
}

// migrating counts the migrations of a store.
type migrating struct {
	ports.ReplicaStore
	count *int
}

func (m migrating) Migrate(context.Context) error {
	*m.count++
	return nil
}

func TestServiceMigratesOnlyItsOwnDefinitionUnlessReconfigured(t *testing.T) {
	inWorld(t, func(w *world) {
		var migrations int
		broker := memory.NewBroker()
		exists := func(topic string) bool {
			_, err := broker.Bounds(w.Context(), topic)
			return err == nil
		}
		publishingTo := func(topic string) *app.Service {
			stream := app.NewHandbookSync(broker, migrating{w.store, &migrations}, jsoncodec.DecodeHandbook, app.HandbookConfig{})
			service, err := app.NewService(app.ServiceConfig{}, stream, app.NewRelay(broker, w.store, app.RelayConfig{Topic: topic}))
			w.must(err)
			return service
		}

		w.must(publishingTo("old").Migrate(w.Context()))
		w.equal("topics", []bool{exists("old"), exists(handbookLetters), exists(cities)}, []bool{true, true, false})
		w.run(publishingTo("old"))()

		_, differs := errors.AsType[*definition.Mismatch](publishingTo("new").Migrate(w.Context()))
		w.equal("refused, migrations, topic", []any{differs, migrations, exists("new")}, []any{true, 1, false})
		differences, err := publishingTo("new").Reconfigure(w.Context())
		w.must(err)
		w.equal("differences, migrations, topic", []any{len(differences), migrations, exists("new")}, []any{1, 2, true})
		w.must(publishingTo("new").Migrate(w.Context()))
	})
}

func TestWaitCaughtUpSaysThatNobodyRunsTheStreamOrWhereItIsStuck(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.handbook(app.HandbookConfig{})
		wait := func() error {
			ctx, cancel := context.WithTimeout(w.Context(), time.Minute)
			defer cancel()
			return stream.WaitCaughtUp(ctx)
		}
		w.send(city(1, "Omsk", 1))
		w.contains("with no Run", fmt.Sprint(wait()), "does not call the stream's Run")

		w.onWrite.fail(errDown)
		w.run(stream)
		err := wait()
		w.equal("error", err, context.DeadlineExceeded)
		w.contains("when stuck", fmt.Sprint(err), cities+":0:0-0 failed")
		w.equal("cause", err, errDown)
	})
}
