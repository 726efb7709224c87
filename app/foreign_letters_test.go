package app_test

import (
	"testing"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// foreignLetter is as the platform's other consumers write one: with no partition.
func foreignLetter(id int64, name string) event.Message {
	m := city(id, name, 1, "x-dlq-reason", "race", "x-dlq-error-code", "CONCURRENCY", "x-source-topic", cities, "x-original-offset", "5")
	m.Topic = handbookLetters
	return m
}

func TestLettersWithFourHeadersAreListedReplayedAndCorrectedOneByOne(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.handbook(app.HandbookConfig{})
		w.send(foreignLetter(1, "Omsk"), foreignLetter(2, " ")) // from two partitions, at one offset
		w.equal("letters listed", w.listed(app.LetterFilter{Topic: cities}), []string{"1", "2"})
		w.equal("resolved", w.replay(stream, app.ReplayOptions{}).Resolved, 1)

		var corrected []event.Message
		w.must(stream.DeadLetters(w.Context(), app.LetterFilter{IDs: []string{handbookLetters + ":0:1"}}, func(l event.Letter) error {
			l.Source.Value = city(2, "Perm", 1).Value
			corrected = append(corrected, l.Message(l.Source.Topic))
			return nil
		}))
		_, err := stream.ReplayCorrected(w.Context(), corrected, app.ReplayOptions{})
		w.must(err)
		w.equal("cities", w.cityNames(), names{1: "Omsk", 2: "Perm", 7: "Kazan"})
		w.equal("letters left", w.listed(app.LetterFilter{}), []string{})
	})
}
