package app_test

import (
	"context"
	"testing"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/ports"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
)

var (
	allLetters       = app.LetterFilter{All: true}
	discardedLetters = app.LetterFilter{Discarded: true}
)

func TestDiscardSaysHowManyLettersWouldNowApply(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.withLetters(city(1, "Bad", 1), city(2, "Bad", 1), city(2, "Perm", 2), city(3, " ", 1))
		for _, step := range []struct {
			dryRun bool
			left   int
		}{{true, 3}, {false, 0}} {
			report, err := stream.DiscardWith(w.Context(), app.DiscardOptions{Filter: allLetters, DryRun: step.dryRun})
			w.must(err)
			w.equal("report", report, app.DiscardReport{Discarded: 3, WouldApply: 1})
			w.equal("letters left", len(w.listed(app.LetterFilter{})), step.left)
			w.equal("cities", w.cityNames(), names{2: "Perm", 7: "Kazan"})
		}
	})
}

// hangingStore ends no transaction.
type hangingStore struct{ ports.ReplicaStore }

func (hangingStore) Atomically(ctx context.Context, _ func(context.Context, ports.Tx) error) error {
	<-ctx.Done()
	return ctx.Err()
}

func TestATrialThatHangsDoesNotPreventTheDiscard(t *testing.T) {
	inWorld(t, func(w *world) {
		w.withLetters(city(1, "Bad", 1), city(2, " ", 1), city(3, "Bad", 1))
		stream := app.NewHandbookSync(w.broker, hangingStore{w.store}, jsoncodec.DecodeHandbook, app.HandbookConfig{BatchSize: 2})
		report, err := stream.DiscardWith(w.Context(), app.DiscardOptions{Filter: allLetters})
		w.must(err)
		w.equal("report", report, app.DiscardReport{Discarded: 3, Untried: 2, TrialError: context.DeadlineExceeded})
		w.equal("letters left", w.listed(app.LetterFilter{}), []string{})
	})
}

func TestADiscardIsTakenBackUnlessItsLetterFailsAgain(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.withLetters(city(1, "Bad", 1), city(2, " ", 1), city(3, "Bad", 1))
		w.discard(stream, 0, 2)
		w.equal("discarded before", w.listed(discardedLetters), []string{"1", "2"})

		report := w.replay(stream, app.ReplayOptions{Filter: discardedLetters})
		w.equal("outcomes", report.Tally, event.Tally{Applied: 1, Dead: 1})
		w.equal("cities", w.cityNames(), names{1: "Bad", 7: "Kazan"})
		w.equal("discarded", w.listed(discardedLetters), []string{"2"})
		w.equal("unresolved", w.listed(app.LetterFilter{}), []string{"3"})

		entries, err := w.store.Entries(w.Context(), handbookGroup, ledger.Letter)
		w.must(err)
		decided := ledger.Decisions{}
		decided.Add(entries)
		w.equal("whether it is barred", decided[w.broker.Messages(cities)[0].Origin()].Barred(), false)

		corrected := city(2, "Perm", 1, "x-source-topic", cities, "x-original-partition", "0", "x-original-offset", "1")
		_, err = stream.ReplayCorrected(w.Context(), []event.Message{corrected}, app.ReplayOptions{Filter: discardedLetters})
		w.must(err)
		w.equal("discarded after a correction", w.listed(discardedLetters), []string{})
	})
}
