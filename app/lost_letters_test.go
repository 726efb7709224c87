package app_test

import (
	"bytes"
	"context"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/ledger"
	"github.com/pin-chessboard/pinsync/ports"
)

// letterTopicBroker gives the handbook's dead-letter topic other settings, and offsets with no record.
type letterTopicBroker struct {
	ports.Broker
	retention event.Retention
	err       error
	empty     []int64
}

func (b letterTopicBroker) Retention(context.Context, string) (event.Retention, error) {
	return b.retention, b.err
}

func (b letterTopicBroker) Read(ctx context.Context, span event.Span) ([]event.Message, int64, error) {
	messages, next, err := b.Broker.Read(ctx, span)
	isGone := func(m event.Message) bool { return m.Topic == handbookLetters && slices.Contains(b.empty, m.Offset) }
	return slices.DeleteFunc(messages, isGone), next, err
}

func (w *world) lostLetters(broker ports.Broker) int64 {
	status, err := app.NewHandbookSync(broker, w.store, jsoncodec.DecodeHandbook, app.HandbookConfig{}).Status(w.Context())
	w.must(err)
	return status.LostLetters
}

func (w *world) letterPartition() event.Partition {
	bounds, err := w.broker.Bounds(w.Context(), handbookLetters)
	w.must(err)
	return bounds[0].Partition
}

func TestLettersThatExpireUnresolvedAreLostOnceUntilThatIsAccepted(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.withBlankCities(6)
		w.discard(stream, 1, 3)
		w.send(foreignLetter(9, " ")) // is never read
		w.broker.Expire(handbookLetters, 0, 7)
		w.equal("lost before it is recorded", w.lostLetters(w.broker), int64(5))

		for range 2 {
			stop := w.run(w.handbook(app.HandbookConfig{ReportOnly: true})) // A repair would write the letters again.
			w.pass(time.Minute)
			stop()
		}
		var counted int64
		for _, call := range w.observer.LostCalls() {
			counted += call.Offsets
		}
		w.equal("counted", counted, int64(5))
		w.equal("lost once it is recorded", w.lostLetters(w.broker), int64(5))
		w.equal("stragglers", w.stragglers(), 0)

		accepted := ledger.Accept(event.Span{Partition: w.letterPartition(), From: 3, To: 7})
		w.must(w.store.Record(w.Context(), handbookGroup, []ledger.Entry{accepted}))
		w.equal("lost but for the accepted", w.lostLetters(w.broker), int64(1))
	})
}

func TestRunSetsTheBookmarkAsItStartsSoOnlyLaterRemovalsAreLost(t *testing.T) {
	inWorld(t, func(w *world) {
		w.send(foreignLetter(1, " "), foreignLetter(2, " "))
		w.broker.Expire(handbookLetters, 0, 2)
		w.withBlankCities(1)
		w.equal("lost of a topic that was trimmed before", w.lostLetters(w.broker), int64(0))
		w.broker.Expire(handbookLetters, 0, 3)
		w.equal("lost afterwards", w.lostLetters(w.broker), int64(1))
	})
}

func TestAnEarlierReleasesBookmarkHidesNoLetterAndLosesNone(t *testing.T) {
	inWorld(t, func(w *world) {
		w.send(foreignLetter(1, " "), foreignLetter(2, " "))
		straggler := func(offset int64, closed bool) ledger.Entry {
			return ledger.Entry{Key: ledger.Key{Kind: ledger.Straggler, Origin: event.Origin{Topic: handbookLetters, Offset: offset}}, Closed: closed}
		}
		w.must(w.store.SavePositions(w.Context(), handbookGroup, event.Positions{w.letterPartition(): 2}))
		w.must(w.store.Record(w.Context(), handbookGroup, []ledger.Entry{straggler(0, true), straggler(1, false)}))
		w.broker.Expire(handbookLetters, 0, 1)

		w.equal("letters listed before a run", w.listed(app.LetterFilter{}), []string{"2"})
		w.run(w.handbook(app.HandbookConfig{}))
		w.equal("letters listed", w.listed(app.LetterFilter{}), []string{"2"})
		w.equal("lost", w.lostLetters(w.broker), int64(0))
		w.equal("stragglers", w.stragglers(), 1)
	})
}

func TestAnEmptyOffsetIsALostLetterUnlessATransactionMayHaveLeftIt(t *testing.T) {
	inWorld(t, func(w *world) {
		w.discard(w.withBlankCities(3), 0, 2)
		w.send(foreignLetter(8, " "), foreignLetter(9, " "))
		compacted := event.Retention{Compacted: true}
		for name, test := range map[string]struct {
			broker letterTopicBroker
			want   int64
		}{
			"resolved":                {letterTopicBroker{retention: compacted, empty: []int64{0, 1}}, 0},
			"unread and compacted":    {letterTopicBroker{retention: compacted, empty: []int64{3}}, 1},
			"unread, not compacted":   {letterTopicBroker{empty: []int64{3}}, 0},
			"straggler, with no hint": {letterTopicBroker{err: ports.ErrSettingsHidden, empty: []int64{2}}, 1},
		} {
			test.broker.Broker = w.broker
			w.equal(name, w.lostLetters(test.broker), test.want)
		}
	})
}

func TestTheStragglersOfADeletedTopicAreLost(t *testing.T) {
	inWorld(t, func(w *world) {
		former := event.Partition{Topic: handbookLetters, TopicID: uuid.New()}
		marks := []ledger.Entry{ledger.BookmarkAt(former, 9), ledger.Straggle(event.Span{Partition: former, From: 4, To: 6})}
		w.must(w.store.Record(w.Context(), handbookGroup, marks))
		w.run(w.handbook(app.HandbookConfig{}))
		w.equal("lost", w.lostLetters(w.broker), int64(2))
		w.equal("stragglers", w.stragglers(), 0)
	})
}

func TestRunWarnsOfADeadLetterTopicThatRemovesRecords(t *testing.T) {
	for want, broker := range map[string]letterTopicBroker{
		"the topic is compacted":         {retention: event.Retention{Compacted: true}},
		"expires records after 168h":     {retention: event.Retention{Age: 168 * time.Hour}},
		"retention could not be checked": {err: ports.ErrSettingsHidden},
	} {
		inWorld(t, func(w *world) {
			var log bytes.Buffer
			broker.Broker = w.broker
			cfg := app.HandbookConfig{Logger: slog.New(slog.NewTextHandler(&log, nil))}
			stop := w.run(app.NewHandbookSync(broker, w.store, jsoncodec.DecodeHandbook, cfg))
			w.pass(time.Minute)
			stop()
			w.equal("lines with "+want, strings.Count(log.String(), want), 1)
		})
	}
}
