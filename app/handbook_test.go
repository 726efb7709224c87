package app_test

import (
	"context"
	"fmt"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

func TestTheInboxAndTheVersionGuardDecideEachEvent(t *testing.T) {
	const id = "MessageId"
	for _, test := range []struct {
		rule   string
		events []event.Message
		name   string
		want   event.Tally
	}{
		{
			"a redelivery is a duplicate",
			[]event.Message{city(7, "A", 1, id, "a"), city(7, "A", 1, id, "a")},
			"A", event.Tally{Applied: 1, Duplicate: 1},
		},
		{
			"a redelivery without a MessageId is stale",
			[]event.Message{city(7, "A", 1), city(7, "A", 1)},
			"A", event.Tally{Applied: 1, Stale: 1},
		},
		{
			"a lower or equal version is stale",
			[]event.Message{city(7, "A", 5, id, "a"), city(7, "B", 4, id, "b"), city(7, "C", 5, id, "c")},
			"A", event.Tally{Applied: 1, Stale: 2},
		},
		{
			"versions may jump",
			[]event.Message{city(7, "A", 1, id, "a"), city(7, "B", 90, id, "b")},
			"B", event.Tally{Applied: 2},
		},
		{
			"a newer version is applied, whatever its MessageId",
			[]event.Message{city(7, "A", 1, id, "a"), city(7, "B", 2, id, "a"), city(7, "B", 2, id, "a")},
			"B", event.Tally{Applied: 2, Duplicate: 1},
		},
		{
			"each kind has its own inbox",
			[]event.Message{region(7, "R", 1, id, "a"), city(7, "A", 1, id, "a")},
			"A", event.Tally{Applied: 2},
		},
		{
			"a dead letter leaves no mark",
			[]event.Message{city(7, " ", 1, id, "a"), city(7, "A", 1, id, "a")},
			"A", event.Tally{Applied: 1, Dead: 1},
		},
	} {
		for _, size := range []int{1, 100} {
			t.Run(fmt.Sprintf("%s in batches of %d", test.rule, size), func(t *testing.T) {
				inWorld(t, func(w *world) {
					w.send(test.events...)
					w.run(w.handbook(app.HandbookConfig{BatchSize: size}))
					w.equal("cities", w.cityNames(), names{7: test.name})
					w.equal("outcomes", w.tally(), test.want)
					w.equal("retries reported", len(w.observer.RetryingCalls()), 0)
				})
			})
		}
	}
}

func TestASnapshotOverwritesEveryField(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(message(cities, `{"Id":7,"Name":"Kazan","ReplicaVersion":1,"IsArchived":true,"RegionId":99}`))
		w.equal("cities", w.records(handbook.City), []handbook.Record{
			{Kind: handbook.City, ID: 7, Name: "Kazan", Version: 1, Archived: true, RegionID: new(int64(99))},
		})
	})
}

func TestARefusalIsolatesItsEvent(t *testing.T) {
	inWorld(t, func(w *world) {
		w.refuseBad()
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(city(1, "Omsk", 1, "MessageId", "a"), city(2, "Bad", 1, "MessageId", "b"), city(3, "Tver", 1), city(4, "Bad", 1))
		w.equal("cities", w.cityNames(), names{1: "Omsk", 3: "Tver", 7: "Kazan"})
		w.equal("letters", w.letters(handbookLetters), []string{"1 STORE_REFUSED", "3 STORE_REFUSED"})
		w.equal("outcomes", w.tally(), event.Tally{Applied: 2, Dead: 2})
		w.equal("offset", w.committed(cities), 4)
	})
}

func TestASupersededSnapshotGetsItsTurnWhenItsSuccessorIsRefused(t *testing.T) {
	inWorld(t, func(w *world) {
		w.refuseBad()
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(city(7, "A", 1), city(7, "Bad", 3), city(7, "Bad", 4), city(7, "B", 2))
		w.equal("cities", w.cityNames(), names{7: "B"})
		w.equal("letters", w.letters(handbookLetters), []string{"1 STORE_REFUSED", "2 STORE_REFUSED"})
		w.equal("outcomes", w.tally(), event.Tally{Applied: 2, Dead: 2})
	})
}

func TestASupersededSnapshotIsNeverOfferedToTheStore(t *testing.T) {
	inWorld(t, func(w *world) {
		w.refuseBad()
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(city(7, "Bad", 1), city(8, "Bad", 1), city(7, "A", 2))
		w.equal("cities", w.cityNames(), names{7: "A"})
		w.equal("letters", w.letters(handbookLetters), []string{"1 STORE_REFUSED"})
	})
}

func TestADuplicateIsNotBlamedForARefusal(t *testing.T) {
	inWorld(t, func(w *world) {
		w.refuseBad()
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(city(7, "A", 1, "MessageId", "a"))
		w.send(city(7, "Bad", 1, "MessageId", "a"), city(8, "Bad", 1))
		w.equal("outcomes", w.tally(), event.Tally{Applied: 1, Duplicate: 1, Dead: 1})
	})
}

func TestARefusalThatNoEventExplainsIsRetried(t *testing.T) {
	inWorld(t, func(w *world) {
		w.onCommit.failFirst(1, errRefused)
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(city(7, "A", 1))
		w.pass(time.Second)
		w.equal("waits", w.onCommit.gaps(), []float64{1})
		w.equal("outcomes", w.tally(), event.Tally{Applied: 1})
	})
}

func TestALostRaceIsPlannedAgainAtOnceAndNeverDeadLettered(t *testing.T) {
	inWorld(t, func(w *world) {
		w.onCommit.failFirst(8, ports.ErrConflict)
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(city(7, "A", 1, "MessageId", "a"))
		w.pass(time.Second)
		w.equal("waits, with backoff after five replans", w.onCommit.gaps(), []float64{0, 0, 0, 0, 0, 1, 0, 0})
		w.equal("outcomes", w.tally(), event.Tally{Applied: 1})
	})
}

func TestAMarkExpiresAfterSevenDays(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run(w.handbook(app.HandbookConfig{CheckEvery: 24 * time.Hour}))
		m := city(7, "A", 1, "MessageId", "a")
		w.send(m)
		w.pass(7*24*time.Hour - time.Minute)
		w.send(m)
		w.equal("outcomes within the week", w.tally(), event.Tally{Applied: 1, Duplicate: 1})
		w.pass(2 * time.Minute)
		w.send(m)
		w.equal("outcomes after it", w.tally(), event.Tally{Applied: 1, Duplicate: 1, Stale: 1})
	})
}

func TestManyMarksExpireInSmallStepsWithinOneRound(t *testing.T) {
	inWorld(t, func(w *world) {
		marks := make([]handbook.Mark, 4500)
		for i := range marks {
			marks[i] = handbook.MarkOf(handbook.City, strconv.Itoa(i))
		}
		w.edit(func(ctx context.Context, tx ports.Tx) error { return tx.Mark(ctx, marks) })
		w.pass(2 * time.Hour)
		w.run(w.handbook(app.HandbookConfig{InboxTTL: time.Hour}))
		for _, left := range []int{2500, 500, 0} {
			w.edit(func(ctx context.Context, tx ports.Tx) error {
				marked, err := tx.Marked(ctx, marks)
				w.equal("marks left", len(marked), left)
				return err
			})
			w.pass(10 * time.Millisecond)
		}
	})
}

// indexingStore needs three steps to index its marks.
type indexingStore struct {
	ports.ReplicaStore
	steps *atomic.Int64
}

func (s indexingStore) IndexMarks(context.Context) (bool, error) { return s.steps.Add(1) < 3, nil }

func TestMarksAreIndexedOnlyOnceAnEventIsLookedUp(t *testing.T) {
	inWorld(t, func(w *world) {
		store := indexingStore{w.store, new(atomic.Int64)}
		w.run(app.NewHandbookSync(w.broker, store, jsoncodec.DecodeHandbook, app.HandbookConfig{Logger: quiet}))
		renamed := message(cities, `{"Id":7,"Name":"New","ReplicaVersion":50}`, "MessageId", "m")
		for _, steps := range []int64{0, 3} {
			w.send(renamed)
			w.pass(time.Hour)
			w.equal("steps", store.steps.Load(), steps)
		}
	})
}
