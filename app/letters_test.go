package app_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// listed returns the unresolved letters of the handbook, each by its key.
func (w *world) listed(filter app.LetterFilter) (keys []string) {
	w.must(w.handbook(app.HandbookConfig{}).DeadLetters(w.Context(), filter, func(letter event.Letter) error {
		keys = append(keys, string(letter.Source.Key))
		return nil
	}))
	return keys
}

func TestALetterMustMatchEveryFieldOfAFilter(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(city(1, " ", 1))
		w.pass(time.Second)
		second := time.Now()
		w.send(city(2, " ", 1))
		w.send(event.Message{Topic: regions, Key: []byte("3"), Value: []byte("not JSON")})

		for _, test := range []struct {
			filter app.LetterFilter
			want   []string
		}{
			{app.LetterFilter{}, []string{"1", "2", "3"}},
			{app.LetterFilter{IDs: []string{cities + ":0:1", regions + ":0:0"}}, []string{"2", "3"}},
			{app.LetterFilter{Topic: cities}, []string{"1", "2"}},
			{app.LetterFilter{Key: "2"}, []string{"2"}},
			{app.LetterFilter{Code: event.CodeMalformed}, []string{"3"}},
			{app.LetterFilter{Until: second}, []string{"1"}},
			{app.LetterFilter{Since: second, Topic: cities}, []string{"2"}},
		} {
			w.equal(fmt.Sprintf("letters of %+v", test.filter), w.listed(test.filter), test.want)
		}
	})
}

func TestARecordThatWasDeadLetteredTwiceIsListedOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		w.send(city(1, " ", 1))
		w.onCommit.failFirst(1, errDown)
		w.run(w.handbook(app.HandbookConfig{}))()
		w.run(w.handbook(app.HandbookConfig{}))
		w.equal("letters written", len(w.letters(handbookLetters)), 2)
		w.equal("letters listed", w.listed(app.LetterFilter{}), []string{"1"})
	})
}

func TestDiscardResolvesTheChosenLettersWithoutApplyingThem(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.withLetters(city(1, "Bad", 1), city(2, "Bad", 1))
		for _, want := range []int{1, 0} {
			discarded, err := stream.Discard(w.Context(), app.LetterFilter{Key: "1"})
			w.must(err)
			w.equal("discarded", discarded, want)
		}
		w.equal("letters listed", w.listed(app.LetterFilter{}), []string{"2"})
		w.equal("cities", w.cityNames(), names{7: "Kazan"})
	})
}

func TestAStrayRecordInTheLetterTopicStaysDeadUntilDiscarded(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.handbook(app.HandbookConfig{})
		w.send(message(handbookLetters, string(city(1, "Omsk", 1).Value)))
		w.equal("outcomes", w.replay(stream, app.ReplayOptions{}).Tally, event.Tally{Dead: 1})
		_, err := stream.Discard(w.Context(), app.LetterFilter{All: true})
		w.must(err)
		w.equal("letters listed", w.listed(app.LetterFilter{}), []string{})
	})
}

func TestAFilterThatWasLeftEmptyNeverMeansAll(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.withLetters(city(1, "Bad", 1))
		for _, filter := range []app.LetterFilter{{IDs: []string{}}, {IDs: []string{""}}, {IDs: []string{}, All: true}} {
			_, discardErr := stream.Discard(w.Context(), filter)
			_, replayErr := stream.Replay(w.Context(), app.ReplayOptions{Filter: filter})
			_, correctedErr := stream.ReplayCorrected(w.Context(), []event.Message{city(1, "Omsk", 1)}, app.ReplayOptions{Filter: filter})
			listErr := stream.DeadLetters(w.Context(), filter, func(event.Letter) error { return nil })
			for _, err := range []error{discardErr, replayErr, correctedErr, listErr} {
				w.contains("error", fmt.Sprint(err), "is empty")
			}
		}
		var unset []string
		_, err := stream.Discard(w.Context(), app.LetterFilter{IDs: unset})
		w.contains("error", fmt.Sprint(err), "set its All")
		w.equal("letters listed", w.listed(app.LetterFilter{}), []string{"1"})
		w.equal("cities", w.cityNames(), names{7: "Kazan"})
	})
}
