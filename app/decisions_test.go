package app_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/ports"
)

// meteredLedger counts the reads of decisions, and the most that one returned.
type meteredLedger struct {
	ports.ReplicaStore
	reads, most atomic.Int64
	onExtents   fault[[]ledger.Range]
}

func (l *meteredLedger) EntriesIn(ctx context.Context, group string, ranges []ledger.Range, kinds ...ledger.Kind) ([]ledger.Entry, error) {
	entries, err := l.ReplicaStore.EntriesIn(ctx, group, ranges, kinds...)
	l.reads.Add(1)
	l.most.Store(max(l.most.Load(), int64(len(entries))))
	return entries, err
}

func (l *meteredLedger) Extents(ctx context.Context, group string, ranges []ledger.Range, kinds ...ledger.Kind) ([]ledger.Range, error) {
	if err := l.onExtents.hit(ranges); err != nil {
		return nil, err
	}
	return l.ReplicaStore.Extents(ctx, group, ranges, kinds...)
}

func (w *world) decide(entries ...ledger.Entry) {
	w.must(w.store.Record(w.Context(), handbookGroup, entries))
}

func (w *world) originAt(offset int) event.Origin { return w.broker.Messages(cities)[offset].Origin() }

func TestABatchReadsOnlyTheDecisionsAboutItsOwnEvents(t *testing.T) {
	inWorld(t, func(w *world) {
		for id := range int64(100) {
			w.send(city(id+10, "Omsk", 1))
		}
		for offset := 25; offset < 55; offset++ {
			w.decide(ledger.Overrule(w.originAt(offset)))
		}
		store := &meteredLedger{ReplicaStore: w.store}
		w.run(app.NewHandbookSync(w.broker, store, jsoncodec.DecodeHandbook, app.HandbookConfig{BatchSize: 10}))
		w.equal("cities", len(w.cityNames()), 71)
		w.equal("reads, and the most entries in one", []int64{store.reads.Load(), store.most.Load()}, []int64{4, 10})
	})
}

func TestARunningConsumerObeysANewDecisionWithinTwoChecks(t *testing.T) {
	for _, checksFail := range []bool{false, true} {
		inWorld(t, func(w *world) {
			store := &meteredLedger{ReplicaStore: w.store}
			w.run(app.NewHandbookSync(w.broker, store, jsoncodec.DecodeHandbook, app.HandbookConfig{}))
			w.pass(time.Second)
			store.onExtents.fail(when(checksFail, errDown))
			m := city(1, "Omsk", 1)
			m.Timestamp = time.Now()
			w.decide(ledger.Overrule(m.Origin()))
			w.pass(4 * time.Second)

			store.onExtents.heal()
			w.send(m)
			w.equal("cities", w.cityNames(), names{7: "Kazan"})
			w.equal("offset", w.committed(cities), 1)
		})
	}
}

// stuckAndSkipped runs the handbook until it has skipped the first city.
func (w *world) stuckAndSkipped() *app.Stream[handbook.Record] {
	stream := w.handbook(app.HandbookConfig{VerifyEvery: -1})
	w.onWrite.fail(errDown)
	stop := w.run(stream)
	w.pass(5 * time.Minute)
	w.must(stream.Skip(w.Context(), event.Origin{Topic: cities}))
	w.pass(2 * time.Second)
	stop()
	w.onWrite.heal()
	w.equal("offset after the skip", w.committed(cities), 1)
	return stream
}

// loseCities makes the cities' table again, and leaves the ledger.
func (w *world) loseCities() {
	old := w.store
	w.store = newReplica()
	for _, kind := range ledger.Kinds() {
		entries, err := old.Entries(w.Context(), handbookGroup, kind)
		w.must(err)
		w.decide(entries...)
	}
}

func TestASkipIsUsedUpByItsLetter(t *testing.T) {
	for name, after := range map[string]func(*world, *app.Stream[handbook.Record]){
		"the letter waits": func(*world, *app.Stream[handbook.Record]) {},
		"it is replayed":   func(w *world, stream *app.Stream[handbook.Record]) { w.replay(stream, app.ReplayOptions{}) },
		"it is replayed, and the skip was never closed": func(w *world, stream *app.Stream[handbook.Record]) {
			w.replay(stream, app.ReplayOptions{})
			w.decide(ledger.SkipEvent(w.originAt(0)))
		},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.send(city(1, "Omsk", 1))
				after(w, w.stuckAndSkipped())
				w.loseCities()
				w.run(w.handbook(app.HandbookConfig{}))
				w.equal("cities", w.cityNames(), names{1: "Omsk", 7: "Kazan"})
				w.equal("letters", w.letters(handbookLetters), []string{"0 SKIPPED"})
			})
		})
	}
}

func TestADimensionClosesASkipOnlyOnceItsPositionIsPastIt(t *testing.T) {
	inWorld(t, func(w *world) {
		open := func() bool {
			skips, err := w.table.Entries(w.Context(), developerGroup, ledger.Skip)
			w.must(err)
			return !skips[0].Closed
		}
		stream := w.dimension(app.DimensionConfig{})
		w.send(developer(1, "A", 1))
		w.must(stream.Skip(w.Context(), event.Origin{Topic: developers}))
		w.onSave.fail(errDown)
		w.run(stream)
		w.pass(time.Minute)
		w.equal("open while the position is not saved", open(), true)
		w.onSave.heal()
		w.pass(time.Minute)
		w.equal("open afterwards", open(), false)
		w.equal("rows", w.developerNames(), names{})
	})
}

func TestAnEventCanBeSkippedAgainAfterItsReplay(t *testing.T) {
	inWorld(t, func(w *world) {
		w.send(city(1, "Omsk", 1))
		w.replay(w.stuckAndSkipped(), app.ReplayOptions{})
		w.loseCities()
		w.stuckAndSkipped()
		w.equal("letters", w.letters(handbookLetters), []string{"0 SKIPPED", "0 SKIPPED"})
		w.equal("listed", w.listed(app.LetterFilter{}), []string{"1"})
	})
}

func TestADiscardedEventNeedsNoSkip(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.withLetters(city(1, "Bad", 1))
		w.discard(stream, 0, 1)
		w.restore(0)
		w.contains("error", fmt.Sprint(stream.Skip(w.Context(), event.Origin{Topic: cities})), "already passes over")
	})
}

func TestOnlyAReplayedEventThatFailsAgainIsUnresolvedAgain(t *testing.T) {
	for how, want := range map[event.Resolution][]string{event.Replayed: {"1"}, event.Superseded: nil, event.Corrected: nil, event.Discarded: nil} {
		inWorld(t, func(w *world) {
			stream := w.withLetters(city(1, "Bad", 1))
			w.replay(stream, app.ReplayOptions{})
			w.decide(ledger.Resolve(w.originAt(0), how))
			w.loseCities()
			w.refuseBad()
			w.run(w.handbook(app.HandbookConfig{}))
			w.equal("listed after "+string(how), w.listed(app.LetterFilter{}), want)
			w.equal("offset", w.committed(cities), 1)
		})
	}
}

func TestNoNewLetterIsWrittenUntilItsOldOneIsReopened(t *testing.T) {
	inWorld(t, func(w *world) {
		w.replay(w.withLetters(city(1, "Bad", 1)), app.ReplayOptions{})
		w.loseCities()
		w.refuseBad()
		w.onRecord.set(func(entries []ledger.Entry) error { return when(entries[0].Kind == ledger.Letter, errDown) })
		w.run(w.handbook(app.HandbookConfig{}))
		w.pass(time.Minute)
		w.equal("letters meanwhile", len(w.letters(handbookLetters)), 1)
		w.onRecord.heal()
		w.pass(time.Minute)
		w.equal("listed", w.listed(app.LetterFilter{}), []string{"1"})
	})
}
