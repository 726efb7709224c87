package app_test

import (
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// notCounted is what unresolved returns while the observer has no count.
const notCounted = -1

// unresolved returns the number of letters that the observer was last told of.
func (w *world) unresolved() int {
	calls := w.observer.LettersCalls()
	if len(calls) == 0 || !calls[len(calls)-1].Counted {
		return notCounted
	}
	return int(calls[len(calls)-1].Unresolved)
}

func TestTheCountOfLettersFollowsThem(t *testing.T) {
	const round = 11 * time.Second
	inWorld(t, func(w *world) {
		stop := w.run(w.handbook(app.HandbookConfig{}))
		w.pass(round)
		w.equal("with none", w.unresolved(), 0)
		w.send(city(1, " ", 1), city(2, " ", 1), city(3, " ", 1))
		w.pass(round)
		w.equal("with new ones", w.unresolved(), 3)
		w.pass(time.Hour)
		w.equal("an hour later", w.unresolved(), 3)

		stop()
		w.equal("once stopped", w.unresolved(), notCounted)
		w.run(w.handbook(app.HandbookConfig{}))
		w.pass(round)
		w.equal("after a restart", w.unresolved(), 3)

		w.send(city(3, "Omsk", 2))
		w.pass(round)
		w.equal("after a newer event", w.unresolved(), 2)
		w.discard(w.handbook(app.HandbookConfig{}), 0, 2)
		w.pass(round)
		w.equal("after another process's discard", w.unresolved(), 0)
	})
}

func TestCountingManyLettersCostsNoMoreThanFewAndEndsAtOnce(t *testing.T) {
	const (
		checkEvery = 10 * time.Millisecond
		busy       = 2 * time.Second
		// A round reads each letter twice, and then rests 200 µs for it.
		readsPerSecond = 10_000
	)
	for _, letters := range []int{1000, 8000} {
		inWorld(t, func(w *world) {
			broker := &countingBroker{Broker: w.broker}
			cfg := app.HandbookConfig{CheckEvery: checkEvery, VerifyEvery: -1, Observer: w.observer}
			w.run(app.NewHandbookSync(broker, w.store, jsoncodec.DecodeHandbook, cfg))
			defects := make([]event.Message, letters)
			for i := range defects {
				defects[i] = city(int64(100+i), " ", 1)
			}
			w.send(defects...)
			w.pass(10 * checkEvery)
			w.equal("letters", w.unresolved(), letters)

			broker.read.Store(0)
			for version := range int64(busy / (5 * checkEvery)) {
				w.send(city(1, "Omsk", version+1))
				w.pass(5 * checkEvery)
			}
			if read, most := broker.read.Load(), int64(readsPerSecond*busy.Seconds()); read == 0 || read > most {
				w.Errorf("with %d letters, %d were read in %s, want 1 to %d", letters, read, busy, most)
			}

			_, err := w.handbook(app.HandbookConfig{}).Discard(w.Context(), app.LetterFilter{All: true})
			w.must(err)
			w.pass(6 * checkEvery)
			w.equal("after a discard", w.unresolved(), 0)
		})
	}
}

func TestARefusalIsReportedWhileItLasts(t *testing.T) {
	inWorld(t, func(w *world) {
		refused := func() bool {
			calls := w.observer.RefusedCalls()
			return calls[len(calls)-1].Refused
		}
		w.run(w.handbook(app.HandbookConfig{}))()
		other := w.handbook(app.HandbookConfig{Group: "other"})
		w.run(other)
		w.equal("with another definition", refused(), true)
		_, err := other.Reconfigure(w.Context())
		w.must(err)
		w.pass(time.Minute)
		w.equal("once it is recorded", refused(), false)
	})
}

func TestOnlyAuditsThatAreOnReportTheirInterval(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run(w.handbook(app.HandbookConfig{VerifyEvery: -1}))()
		w.run(w.handbook(app.HandbookConfig{VerifyEvery: time.Hour}))()
		var intervals []time.Duration
		for _, call := range w.observer.AuditsCalls() {
			intervals = append(intervals, call.Every)
		}
		w.equal("intervals", intervals, []time.Duration{time.Hour})
	})
}
