package app_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

func TestEachPartitionHasItsOwnBackoff(t *testing.T) {
	inWorld(t, func(w *world) {
		var passing atomic.Bool
		w.onWrite.set(func(r handbook.Record) error {
			return when(r.Kind == handbook.City || passing.CompareAndSwap(true, false), errDown)
		})
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(city(1, "Omsk", 1))
		w.pass(10*time.Minute + 5*time.Second)

		passing.Store(true)
		w.send(region(2, "Altai", 1))
		w.equal("offset after one error", w.committed(regions), 0)
		w.pass(time.Second)
		w.equal("offsets a second later", []int{w.committed(cities), w.committed(regions)}, []int{0, 1})
	})
}

func TestAnEventThatFailsForNoKnownReasonIsNamedAndCanBeSkipped(t *testing.T) {
	for _, topic := range []string{cities, developers} {
		inWorld(t, func(w *world) {
			var logged strings.Builder
			w.onWrite.set(func(r handbook.Record) error { return when(r.Name == "Odd", errDown) })
			w.onInsert.set(func(rows []dimension.Developer) error {
				return when(slices.ContainsFunc(rows, func(d dimension.Developer) bool { return d.Name == "Odd" }), errDown)
			})
			var stream interface {
				Name() string
				DeadLetterTopic() string
				Run(context.Context) error
				Skip(context.Context, event.Origin) error
			} = w.handbook(app.HandbookConfig{Logger: lines(&logged)})
			for id := range 100 {
				name := map[bool]string{true: "Odd", false: "Fine"}[id == 70]
				w.send(city(int64(id+1), name, 1), developer(id+1, name, 1))
			}
			if topic == developers {
				stream = w.dimension(app.DimensionConfig{Logger: lines(&logged)})
			}

			stop := w.run(stream)
			w.pass(5 * time.Minute)
			w.equal("offset", w.committed(topic), 70)
			for offset, want := range map[int64]string{69: "already past", 100: "no event"} {
				w.contains("error", fmt.Sprint(stream.Skip(w.Context(), event.Origin{Topic: topic, Offset: offset})), want)
			}
			w.must(stream.Skip(w.Context(), event.Origin{Topic: topic, Offset: 70}))
			w.pass(3 * time.Second) // A check, and then a dimension's checkpoints.
			w.equal("offset after the skip", w.committed(topic), 100)
			w.equal("letters", w.letters(stream.DeadLetterTopic()), []string{"70 SKIPPED"})

			stop()
			w.contains("log", logged.String(), "offsets="+topic+":0:0-99")
			w.contains("log", logged.String(), `hint="if the error is about this event alone, a Skip of `+topic+":0:70 ")
		})
	}
}

func TestABatchThatWaitsForALockLetsItsBystandersGoOnAtOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		w.onWrite.set(func(r handbook.Record) error { return when(r.Name == "Held", ports.ErrLockWait) })
		w.send(city(1, "Omsk", 1), city(2, "Perm", 1), city(3, "Held", 1), city(4, "Ufa", 1), region(2, "Altai", 1))
		w.run(w.handbook(app.HandbookConfig{}))
		w.equal("offsets", []int{w.committed(cities), w.committed(regions)}, []int{2, 1})

		w.pass(time.Hour)
		w.onWrite.heal()
		w.pass(4 * time.Second)
		w.equal("offset once the lock is free", w.committed(cities), 4)
		w.equal("letters", w.letters(handbookLetters), []string{})
	})
}

func TestAFloodOfDefectsIsLoggedAsAFewLinesAndSums(t *testing.T) {
	inWorld(t, func(w *world) {
		var logged strings.Builder
		w.send(slices.Repeat([]event.Message{city(1, " ", 1)}, 1000)...)
		w.run(w.handbook(app.HandbookConfig{Logger: lines(&logged)}))()
		w.equal("lines of their own", strings.Count(logged.String(), "msg=dead-lettered"), 40)
		w.contains("log", logged.String(), `msg="more dead letters" stream=handbook code=INVALID_FIELD events=960`)
	})
}

func TestAStoreThatTakesNoWritesHasNoBatchSplit(t *testing.T) {
	inWorld(t, func(w *world) {
		w.onInsert.failFirst(20, fmt.Errorf("too many parts: %w", ports.ErrUnavailable))
		w.send(developer(1, "A", 1), developer(2, "B", 1))
		w.run(w.dimension(app.DimensionConfig{}))
		w.pass(time.Hour)
		w.equal("inserts, and the offset", []int{len(w.onInsert.calls()), w.committed(developers)}, []int{21, 2})
	})
}

func TestAHeldRecordHoldsOnlyANewerEventAndIsWaitedForEverLonger(t *testing.T) {
	inWorld(t, func(w *world) {
		var timeouts []time.Duration
		store := lockWatcher{w.store, func(timeout time.Duration) { timeouts = append(timeouts, timeout) }}
		release := w.store.Hold(handbook.Key{Kind: handbook.City, ID: 7})
		stop := w.run(app.NewHandbookSync(w.broker, store, jsoncodec.DecodeHandbook, app.HandbookConfig{VerifyEvery: -1}))
		w.send(city(7, "Stale", 0))
		w.equal("offset after a stale event", w.committed(cities), 1)

		w.send(city(7, "Qazan", 1))
		w.pass(time.Minute)
		release()
		w.pass(5 * time.Second)
		stop()
		w.equal("cities", w.cityNames(), names{7: "Qazan"})
		const ms = time.Millisecond
		w.equal("timeouts", slices.Compact(timeouts), []time.Duration{400 * ms, 800 * ms, 1600 * ms, 3200 * ms, 6400 * ms})
	})
}

func TestACommandSitsThroughHalfAMinuteOfAHeldRecord(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.withLetters(city(7, "Bad", 1))
		release := w.store.Hold(handbook.Key{Kind: handbook.City, ID: 7})
		took := timed(func() {
			_, err := stream.Replay(w.Context(), app.ReplayOptions{})
			w.equal("error", err, ports.ErrLockWait)
		})
		w.equal("time", took.Round(10*time.Second), 30*time.Second)

		time.AfterFunc(10*time.Second, release)
		w.equal("resolved once it is let go", w.replay(stream, app.ReplayOptions{}).Resolved, 1)
	})
}

// lockWatcher is a host's decorator, which embeds the ports and tells of each lock timeout.
type lockWatcher struct {
	ports.ReplicaStore
	tell func(time.Duration)
}

type watchedTx struct {
	ports.Tx
	tell func(time.Duration)
}

func (s lockWatcher) Atomically(ctx context.Context, fn func(context.Context, ports.Tx) error) error {
	return s.ReplicaStore.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error { return fn(ctx, watchedTx{tx, s.tell}) })
}

func (tx watchedTx) LimitLockWaits(ctx context.Context, limit time.Duration) error {
	tx.tell(limit)
	return tx.Tx.LimitLockWaits(ctx, limit)
}
