package app_test

import (
	"strings"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

func TestADefectIsDeadLetteredAloneWithItsOrigin(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run(w.handbook(app.HandbookConfig{}))
		bad := city(2, " ", 1, "MessageId", "m")
		w.send(city(1, "Omsk", 1), bad, city(3, "Perm", 1))
		w.equal("cities", w.cityNames(), names{1: "Omsk", 3: "Perm", 7: "Kazan"})
		w.equal("offset", w.committed(cities), 3)

		want := message(handbookLetters, string(bad.Value), "MessageId", "m",
			"x-dlq-reason", "Name is blank", "x-dlq-error-code", "INVALID_FIELD", "x-source-topic", cities,
			"x-original-partition", "0", "x-original-offset", "1", "x-original-timestamp", "2000-01-01T00:00:00Z")
		want.Key, want.Timestamp = bad.Key, time.Now()
		w.equal("letters", w.broker.Messages(handbookLetters), []event.Message{want})
	})
}

func TestADeadLetterIsAcknowledgedBeforeOffsetOrPositionPassIt(t *testing.T) {
	inWorld(t, func(w *world) {
		w.onPublish.fail(errDown)
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(city(1, " ", 1), city(2, "Perm", 1))
		w.pass(10 * time.Second)
		w.equal("offset", w.committed(cities), 0)
		w.equal("transactions", len(w.onCommit.calls()), 0)

		w.onPublish.heal()
		w.pass(5 * time.Second)
		w.equal("letters", w.letters(handbookLetters), []string{"0 INVALID_FIELD"})
		w.equal("offset afterwards", w.committed(cities), 2)
	})
}

func TestAnUnwritableLetterHoldsUpOnlyItsPartition(t *testing.T) {
	inWorld(t, func(w *world) {
		w.send(city(1, " ", 1), region(2, "Altai", 1))
		w.run(w.handbook(app.HandbookConfig{DeadLetterTopic: "absent"}))
		w.equal("offsets", []int{w.committed(cities), w.committed(regions)}, []int{0, 1})

		w.broker.CreateTopic("absent", 1)
		w.pass(time.Second)
		w.equal("offset once the topic exists", w.committed(cities), 1)
	})
}

func TestOnlyTheUnacknowledgedLettersAreSentAgain(t *testing.T) {
	inWorld(t, func(w *world) {
		w.onPublish.failFirst(1, errDown)
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(city(1, " ", 1), message(cities, "not JSON"))
		w.pass(time.Second)
		w.equal("letters", w.letters(handbookLetters), []string{"1 MALFORMED_VALUE", "0 INVALID_FIELD"})
	})
}

func TestALetterThatIsTooLargeIsCutAndMarked(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run(w.handbook(app.HandbookConfig{}))
		value := strings.Repeat("x", 1<<20) // fits the source topic, but not with a letter's headers
		w.send(message(cities, value))
		w.equal("offset", w.committed(cities), 1)
		letter := w.broker.Messages(handbookLetters)[0]
		w.equal("bytes kept", len(letter.Value), len(value)/2)
		w.equal("x-dlq-truncated", string(letter.Header("x-dlq-truncated")), "true")
	})
}

func TestALetterThatFitsInNoSizeHoldsItsPartition(t *testing.T) {
	inWorld(t, func(w *world) {
		w.onPublish.fail(ports.ErrTooLarge)
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(city(1, " ", 1, "MessageId", "m"))
		w.equal("offset", w.committed(cities), 0)
		w.equal("retries reported", len(w.observer.RetryingCalls()), 1)
	})
}

func TestATombstoneIsSkippedAndCounted(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(event.Message{Topic: cities, Key: []byte("7")})
		w.equal("cities", w.cityNames(), names{7: "Kazan"})
		w.equal("outcomes", w.tally(), event.Tally{Tombstones: 1})
		w.equal("offset", w.committed(cities), 1)
	})
}
