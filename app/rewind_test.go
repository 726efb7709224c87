package app_test

import (
	"context"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// restore puts the stored position of the cities back to offset.
func (w *world) restore(offset int64) {
	bounds, err := w.broker.Bounds(w.Context(), cities)
	w.must(err)
	w.edit(func(ctx context.Context, tx ports.Tx) error {
		return tx.SetPositions(ctx, handbookGroup, event.Positions{bounds[0].Partition: offset})
	})
}

func TestAnEmptiedStoreIsFilledAgainOnAssignment(t *testing.T) {
	inWorld(t, func(w *world) {
		w.send(city(1, "Omsk", 1, "MessageId", "a"), city(2, "Perm", 1, "MessageId", "b"))
		w.run(w.handbook(app.HandbookConfig{}))()

		w.store = newReplica()
		w.run(w.handbook(app.HandbookConfig{}))
		w.equal("cities", w.cityNames(), names{1: "Omsk", 2: "Perm", 7: "Kazan"})
	})
}

func TestATransactionThatFindsTheStoreBehindRewindsAtOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(city(1, "Omsk", 1), city(2, "Perm", 1), city(3, "Tver", 1))
		w.restore(1)
		w.send(city(4, "Ufa", 1))
		w.equal("outcomes, with two events read again", w.tally(), event.Tally{Applied: 4, Stale: 2})
		w.equal("offset", w.committed(cities), 4)
		w.equal("retries reported", len(w.observer.RetryingCalls()), 0)
	})
}

func TestAnIdleConsumerNoticesThatTheStoreIsBehind(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(city(1, "Omsk", 1), city(2, "Perm", 1), city(3, "Tver", 1))
		w.restore(1)
		w.pass(2 * time.Second)
		w.equal("outcomes, with two events read again", w.tally(), event.Tally{Applied: 3, Stale: 2})
		w.pass(time.Minute)
		w.equal("subscriptions", len(w.onSubscribe.calls()), 2)
	})
}

func TestAnOperatorsResetToAnEarlierOffsetIsHonoured(t *testing.T) {
	inWorld(t, func(w *world) {
		w.send(city(1, "Omsk", 1, "MessageId", "a"), city(2, "Perm", 1, "MessageId", "b"))
		w.run(w.handbook(app.HandbookConfig{}))()

		operator, err := w.broker.Subscribe(w.Context(), ports.Subscription{Group: handbookGroup, Topics: []string{cities}})
		w.must(err)
		w.send(city(3, "Tver", 1))
		deliveries, err := operator.Poll(w.Context(), 1)
		w.must(err)
		deliveries[0].Claim.Commit(1)
		w.must(operator.Close(w.Context()))

		w.run(w.handbook(app.HandbookConfig{}))
		w.equal("outcomes", w.tally(), event.Tally{Applied: 3, Duplicate: 1})
	})
}

func TestNothingIsConsumedUntilTheStoredPositionsAreKnown(t *testing.T) {
	inWorld(t, func(w *world) {
		w.onPositions.fail(errDown)
		w.send(city(1, "Omsk", 1))
		w.run(w.handbook(app.HandbookConfig{}))
		w.pass(10 * time.Second)
		w.equal("offset", w.committed(cities), 0)

		w.onPositions.heal()
		w.pass(5 * time.Second)
		w.equal("offset afterwards", w.committed(cities), 1)
	})
}

func TestARewindAfterARestoreKeepsDiscardedEventsOut(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.withLetters(city(1, "Bad", 1), city(2, "Perm", 1))
		w.discard(stream, 0, 1)
		w.restore(0)
		w.run(stream)
		w.equal("cities", w.cityNames(), names{2: "Perm", 7: "Kazan"})
		w.equal("offset", w.committed(cities), 2)
	})
}
