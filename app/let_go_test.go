package app_test

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"weak"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

func TestFailingPartitionsHoldNoEventsAndHoldUpNoOther(t *testing.T) {
	const topic, backlog = "cities-in-24", 480
	for _, failure := range []error{errDown, ports.ErrUnavailable, ports.ErrLockWait} {
		inWorld(t, func(w *world) {
			w.broker.CreateTopic(topic, 24)
			for id := range int64(backlog) {
				m := city(id+10, "Omsk", 1, "padding", strings.Repeat("x", 100<<10))
				m.Topic = topic
				w.send(m)
			}
			var (
				mu     sync.Mutex
				values []weak.Pointer[byte]
			)
			decode := func(kind handbook.Kind, m event.Message) (handbook.Record, event.Metadata, error) {
				mu.Lock()
				defer mu.Unlock()
				if kind == handbook.City {
					values = append(values, weak.Make(&m.Value[0]))
				}
				return jsoncodec.DecodeHandbook(kind, m)
			}
			w.onWrite.set(func(r handbook.Record) error { return when(r.Kind == handbook.City, failure) })
			cfg := app.HandbookConfig{CitiesTopic: topic, BatchSize: 50, VerifyEvery: -1}
			w.run(app.NewHandbookSync(w.broker, faultyStore{w.store, &w.faults}, decode, cfg))
			w.pass(5 * time.Second)

			w.send(message(currencies, `{"Id":1,"Name":"Rouble","Code":"RUB","ReplicaVersion":1}`))
			w.equal("offset of the currencies", w.committed(currencies), 1)
			runtime.GC()
			runtime.GC() // The decoder's pool keeps its last message through one.
			mu.Lock()
			held := slices.DeleteFunc(values, func(value weak.Pointer[byte]) bool { return value.Value() == nil })
			mu.Unlock()
			w.equal("events held", len(held), 0)

			w.onWrite.heal()
			w.pass(time.Minute)
			w.equal("offsets and cities afterwards", []int{w.committed(topic), len(w.cityNames())}, []int{backlog, backlog + 1})
		})
	}
}

func TestEventsThatExpireWhileTheirPartitionFailsAreLost(t *testing.T) {
	for _, expired := range []int{2, 3} {
		inWorld(t, func(w *world) {
			w.onCommit.fail(errDown)
			stream := w.handbook(app.HandbookConfig{})
			w.run(stream)
			w.send(city(1, "Omsk", 1), city(2, "Perm", 1), city(3, "Tver", 1))
			w.broker.Expire(cities, 0, int64(expired))
			w.pass(time.Minute)
			w.onCommit.heal()
			w.pass(time.Minute)

			status, err := stream.Status(w.Context())
			w.must(err)
			w.equal("lost, offset, cities, and reports",
				[]int{int(status.Topics[2].Lost), w.committed(cities), len(w.cityNames()), len(w.observer.LostCalls())}, []int{expired, 3, 4 - expired, 1})
		})
	}
}

// changingLog is a broker whose log a test can cut short, and whose reads it can fail.
type changingLog struct {
	faultyBroker
	truncated *atomic.Bool
	onRead    *fault[event.Span]
}

func (w *world) changingLog() changingLog {
	return changingLog{faultyBroker{w.broker, &w.faults}, new(atomic.Bool), new(fault[event.Span])}
}

func (l changingLog) Bounds(ctx context.Context, topic string) ([]event.Span, error) {
	bounds, err := l.Broker.Bounds(ctx, topic)
	if topic == cities && l.truncated.Load() {
		bounds[0].To = 0
	}
	return bounds, err
}

func (l changingLog) Read(ctx context.Context, span event.Span) ([]event.Message, int64, error) {
	if err := l.onRead.hit(span); err != nil {
		return nil, 0, err
	}
	return l.Broker.Read(ctx, span)
}

func TestAPartitionWhoseLogIsTruncatedWhileItFailsJoinsAgain(t *testing.T) {
	inWorld(t, func(w *world) {
		log := w.changingLog()
		w.onCommit.failFirst(1, errDown)
		w.run(app.NewHandbookSync(log, faultyStore{w.store, &w.faults}, jsoncodec.DecodeHandbook, app.HandbookConfig{}))
		w.send(city(1, "Omsk", 1))
		log.truncated.Store(true)
		w.pass(time.Minute)
		w.equal("subscriptions, and the offset", []int{len(w.onSubscribe.calls()), w.committed(cities)}, []int{2, 1})
	})
}

func TestAFetchThatFailsBlamesNoEvent(t *testing.T) {
	inWorld(t, func(w *world) {
		log := w.changingLog()
		w.onCommit.failFirst(1, errDown)
		w.run(app.NewHandbookSync(log, faultyStore{w.store, &w.faults}, jsoncodec.DecodeHandbook, app.HandbookConfig{Observer: w.observer}))
		log.onRead.fail(errDown)
		w.send(city(1, "Omsk", 1), city(2, "Perm", 1), city(3, "Tver", 1), city(4, "Ufa", 1))
		w.pass(10 * time.Minute)
		log.onRead.heal()
		w.pass(time.Minute)
		w.equal("batches, and the offset", []int{len(w.observer.StoredCalls()), w.committed(cities)}, []int{1, 4})
	})
}

func TestAnImmediateRetryFetchesNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		log := w.changingLog()
		w.onCommit.failFirst(2, ports.ErrLockWait)
		w.run(app.NewHandbookSync(log, faultyStore{w.store, &w.faults}, jsoncodec.DecodeHandbook, app.HandbookConfig{}))
		w.send(city(1, "Omsk", 1), city(2, "Perm", 1), city(3, "Tver", 1), city(4, "Ufa", 1))
		w.equal("reads, and the offset", []int{len(log.onRead.calls()), w.committed(cities)}, []int{0, 4})
	})
}
