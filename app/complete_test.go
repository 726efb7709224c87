package app_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/ledger"
)

func sentAt(m event.Message, second int64) event.Message {
	return message(m.Topic, string(m.Value), "CreatedAt", at(second))
}

func TestWhatKeepsACopyFromBeingCompleteAndWhatMendsIt(t *testing.T) {
	rebuild := func(opts app.RebuildOptions) func(*world, *app.Stream[handbook.Record]) {
		return func(w *world, stream *app.Stream[handbook.Record]) {
			_, err := stream.RebuildWith(w.Context(), opts)
			w.must(err)
		}
	}
	for name, test := range map[string]struct {
		cause func(w *world)
		mend  func(*world, *app.Stream[handbook.Record])
	}{
		"a dead letter": {
			func(w *world) { w.withLetters(message(cities, "not JSON")) },
			func(w *world, stream *app.Stream[handbook.Record]) {
				_, err := stream.ReplayCorrected(w.Context(), []event.Message{
					city(1, "Omsk", 6, "x-source-topic", cities, "x-original-partition", "0", "x-original-offset", "1"),
				}, app.ReplayOptions{})
				w.must(err)
			},
		},
		"a defect whose letter is gone": {
			func(w *world) { w.skip(city(2, " ", 1)) },
			func(w *world, stream *app.Stream[handbook.Record]) {
				w.audit(stream.Rebuild)
				w.equal("letters listed", w.listed(app.LetterFilter{}), []string{"2"})
				w.discard(stream, 1, 2)
			},
		},
		"an event that has waited too long": {
			func(w *world) {
				w.send(city(2, "Perm", 1))
				w.pass(time.Minute + time.Second)
			},
			func(w *world, stream *app.Stream[handbook.Record]) { w.run(stream) },
		},
		"a row that is ahead": {func(w *world) { w.putCity(1, "Omsk", 6) }, rebuild(app.RebuildOptions{TrustLog: true})},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.synced(city(1, "Omsk", 5))
				stream := app.NewHandbookSync(w.broker, w.store, jsoncodec.DecodeHandbook, app.HandbookConfig{})
				test.cause(w)
				before, _ := w.audit(stream.Verify)
				test.mend(w, stream)
				after, found := w.audit(stream.Verify)
				w.equal(fmt.Sprint("complete before and after, with ", found), []bool{before.Complete(), after.Complete()}, []bool{false, true})
			})
		})
	}
}

func TestAnEventStoredWhileVerifyRunsLeavesTheCopyComplete(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.synced(city(1, "A", 1))
		w.run(stream)
		meanwhile := sync.OnceFunc(func() { w.send(city(1, "B", 2), city(2, "C", 1)) })
		report, err := stream.Verify(w.Context(), func(int64, int64) { meanwhile() })
		w.must(err)
		w.equal("findings", report.Findings, map[audit.Finding]audit.Found{})
	})
}

func TestAReplayThatEndedBeforeItsLedgerIsNotSuperseded(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.synced(city(1, "Bad", 1))
		w.onRecord.failFirst(1, errDown)
		_, err := stream.Replay(w.Context(), app.ReplayOptions{})
		w.equal("error", err, errDown)
		w.replay(stream, app.ReplayOptions{})
		entries, err := w.store.Entries(w.Context(), handbookGroup, ledger.Letter)
		w.must(err)
		w.equal("entries", entries, []ledger.Entry{ledger.Resolve(w.broker.Messages(cities)[0].Origin(), event.Replayed)})
	})
}

func TestTrustingTheLogHoldsForAConsumerThatReadsItAgain(t *testing.T) {
	inWorld(t, func(w *world) {
		w.synced(city(1, "Garbage", 1<<62), city(1, "Omsk", 2), city(2, "Perm", 9), city(2, "Old", 1))
		stream := app.NewHandbookSync(w.broker, w.store, jsoncodec.DecodeHandbook, app.HandbookConfig{})
		for _, dryRun := range []bool{true, false} {
			w.equal("cities before", w.cityNames(), names{1: "Garbage", 2: "Perm"})
			report, err := stream.RebuildWith(w.Context(), app.RebuildOptions{TrustLog: true, Key: "city 1", DryRun: dryRun})
			w.must(err)
			w.equal("rows repaired", report.RepairedRows, int64(1))
		}

		w.restore(0)
		w.run(stream)
		w.send(city(1, "Newer", 3))
		w.equal("cities", w.cityNames(), names{1: "Newer", 2: "Perm"})
		_, found := w.audit(stream.Verify)
		w.equal("findings", found, findings{audit.Overruled: {cities + ":0:0"}, audit.Blocked: {"city 2"}})
	})
}
