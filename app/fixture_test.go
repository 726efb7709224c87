package app_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports/portmock"
)

const (
	handbookGroup  = "pin-chessboard-handbook-sync"
	developerGroup = "dev-stats-dim-developer"

	countries        = "pin.handbook.countries.v1"
	regions          = "pin.handbook.regions.v1"
	cities           = "pin.handbook.cities.v1"
	currencies       = "pin.handbook.currencies.v1"
	handbookLetters  = "pin.chessboard.handbook-sync-dlq.v1"
	developers       = "pin.chessboard.developer-upserted.v1"
	developerLetters = "pin.dev-stats.dim-developer-dlq.v1"
	projectEvents    = "pin.chessboard.project-upserted.v1"
)

// world is a broker and the stores, in fake time. Its streams reach them through
// the faults; a test reaches them directly.
type world struct {
	*testing.T
	faults
	broker   *memory.Broker
	store    *memory.Store
	table    *memory.Dimension[dimension.Developer]
	observer *portmock.ObserverMock
}

// inWorld runs test with the store of newReplica: city 7, Kazan, and its parents.
func inWorld(t *testing.T, test func(w *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		test(&world{
			T: t, broker: newBroker(), store: newReplica(),
			table: memory.NewDimension[dimension.Developer](), observer: newObserver(),
		})
	})
}

func (w *world) handbook(cfg app.HandbookConfig) *app.Stream[handbook.Record] {
	cfg.Observer = w.observer
	return app.NewHandbookSync(faultyBroker{w.broker, &w.faults}, faultyStore{w.store, &w.faults}, jsoncodec.DecodeHandbook, cfg)
}

func (w *world) dimension(cfg app.DimensionConfig) *app.Stream[dimension.Developer] {
	cfg.Observer = w.observer
	return app.NewDimensionIngest("developer", faultyBroker{w.broker, &w.faults}, faultyTable{w.table, &w.faults}, jsoncodec.DecodeDeveloper, cfg)
}

// run starts a stream or a relay and lets it do what it can without time passing.
func (w *world) run(r interface{ Run(context.Context) error }) (stop func()) {
	ctx, cancel := context.WithCancel(w.Context())
	stopped := make(chan error, 1)
	go func() { stopped <- r.Run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		w.must(<-stopped)
	})
	w.Cleanup(stop)
	synctest.Wait()
	return stop
}

// send publishes messages all at once, and lets the streams react.
func (w *world) send(messages ...event.Message) {
	w.Helper()
	w.must(errors.Join(w.broker.Publish(w.Context(), messages)...))
	synctest.Wait()
}

func (w *world) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) equal(what string, got, want any) {
	w.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.EquateErrors()); diff != "" {
		w.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (w *world) contains(what, got, want string) {
	w.Helper()
	if !strings.Contains(got, want) {
		w.Errorf("%s is %q, which lacks %q", what, got, want)
	}
}

// message takes headers as names and values in turn.
func message(topic, value string, headers ...string) event.Message {
	m := event.Message{Topic: topic, Value: []byte(value)}
	for pair := range slices.Chunk(headers, 2) {
		m.Headers = append(m.Headers, event.Header{Name: pair[0], Value: []byte(pair[1])})
	}
	return m
}

func city(id int64, name string, version int64, headers ...string) event.Message {
	m := message(cities, fmt.Sprintf(`{"Id":%d,"Name":%q,"ReplicaVersion":%d}`, id, name, version), headers...)
	m.Key = strconv.AppendInt(nil, id, 10)
	return m
}

func region(id int64, name string, version int64, headers ...string) event.Message {
	return message(regions, fmt.Sprintf(`{"Id":%d,"Name":%q,"LastEventAt":%q}`, id, name, at(version)), headers...)
}

// developer has an event time that rises with its version.
func developer(id int, name string, version int64) event.Message {
	value := fmt.Sprintf(`{"Id":%q,"Name":%q,"Status":"Published","Version":%d}`, guid(id), name, version)
	return message(developers, value, "CreatedAt", at(version))
}

func at(second int64) string { return time.Unix(second, 0).UTC().Format(time.RFC3339) }

func guid(n int) uuid.UUID { return uuid.MustParse(fmt.Sprintf("%032d", n)) }
