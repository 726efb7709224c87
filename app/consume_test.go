package app_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

func TestTheOffsetIsCommittedOnlyAfterTheStore(t *testing.T) {
	inWorld(t, func(w *world) {
		w.onCommit.set(func(context.Context) error { time.Sleep(time.Second); return nil })
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(city(1, "Omsk", 1))
		w.equal("offset while the store commits", w.committed(cities), 0)

		w.pass(time.Second)
		w.equal("offset", w.committed(cities), 1)
		w.equal("cities", w.cityNames(), names{1: "Omsk", 7: "Kazan"})
	})
}

func TestAnOutageIsRetriedAfterOneSecondDoublingToSixty(t *testing.T) {
	inWorld(t, func(w *world) {
		w.onCommit.fail(errDown)
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(city(1, "Omsk", 1))
		w.pass(183 * time.Second)
		w.equal("waits", w.onCommit.gaps(), []float64{1, 2, 4, 8, 16, 32, 60, 60})
		w.equal("retries reported", len(w.observer.RetryingCalls()), 9)
		w.equal("offset", w.committed(cities), 0)
		w.equal("letters", w.letters(handbookLetters), []string{})

		w.onCommit.heal()
		w.pass(time.Minute)
		w.equal("offset after the outage", w.committed(cities), 1)
	})
}

func TestTheBackoffStartsAfreshAfterASuccess(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run(w.handbook(app.HandbookConfig{}))
		w.onCommit.failFirst(3, errDown)
		w.send(city(1, "Omsk", 1))
		w.pass(7 * time.Second)
		w.onCommit.failFirst(1, errDown)
		w.send(city(2, "Perm", 1))
		w.pass(time.Minute)
		w.equal("waits", w.onCommit.gaps(), []float64{1, 2, 4, 0, 1})
	})
}

func TestARetriedBatchIsReportedOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		w.addProject(1, 7, "Kazan")
		w.onCommit.failFirst(3, errDown)
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(city(7, "Qazan", 2, "OccurredAt", at(5), "ContractVersion", "2"), city(7, "Old", 1), city(8, " ", 1))
		w.pass(time.Minute)

		w.equal("reports", len(w.observer.StoredCalls()), 1)
		w.equal("report", w.observer.StoredCalls()[0].Report, ports.BatchReport{
			Stream: "handbook", Rows: 1, Projects: 1, Oldest: time.Unix(5, 0),
			Kinds: map[string]ports.KindReport{"city": {Tally: event.Tally{Applied: 1, Stale: 1, Dead: 1}, UnknownContracts: 1}},
		})
		w.equal("letters", w.letters(handbookLetters), []string{"2 INVALID_FIELD"})
		w.equal("project events", len(w.outbox()), 1)
	})
}

func TestOnlyThePartitionsOfAFailedBatchPause(t *testing.T) {
	inWorld(t, func(w *world) {
		w.onWrite.set(func(r handbook.Record) error { return when(r.Kind == handbook.City, errDown) })
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(city(1, "Omsk", 1))
		w.send(city(2, "Perm", 1), region(2, "Altai", 1))
		w.equal("offsets", []int{w.committed(cities), w.committed(regions)}, []int{0, 1})

		w.onWrite.heal()
		w.pass(time.Second)
		w.equal("offset of the resumed partition", w.committed(cities), 2)
		var batches []int
		for _, call := range w.observer.StoredCalls() {
			batches = append(batches, call.Report.Rows)
		}
		w.equal("rows per batch, as Perm was not fetched in the pause", batches, []int{1, 1, 1})
	})
}

func TestABatchHoldsAtMostBatchSizeEventsInPartitionOrder(t *testing.T) {
	inWorld(t, func(w *world) {
		for version := range int64(7) {
			w.send(city(1, "Omsk", version+1))
		}
		w.run(w.handbook(app.HandbookConfig{BatchSize: 3}))
		var versions []int64
		for _, record := range w.onWrite.calls() {
			versions = append(versions, record.Version)
		}
		w.equal("versions written", versions, []int64{3, 6, 7})
	})
}

func TestAFailedSubscriptionIsRetriedWithBackoff(t *testing.T) {
	inWorld(t, func(w *world) {
		w.onSubscribe.failFirst(8, errDown)
		w.send(city(1, "Omsk", 1))
		w.run(w.handbook(app.HandbookConfig{}))
		w.pass(183 * time.Second)
		w.equal("waits", w.onSubscribe.gaps(), []float64{1, 2, 4, 8, 16, 32, 60, 60})
		w.equal("offset", w.committed(cities), 1)
	})
}

func TestARebalanceInterruptsTheWait(t *testing.T) {
	inWorld(t, func(w *world) {
		w.onCommit.fail(errDown)
		w.run(w.handbook(app.HandbookConfig{}))
		w.send(city(1, "Omsk", 1))
		w.pass(70 * time.Second)

		w.onCommit.heal()
		w.run(w.handbook(app.HandbookConfig{}))
		w.equal("offset", w.committed(cities), 1)
		w.pass(time.Minute)
		w.equal("outcomes", w.tally(), event.Tally{Applied: 1})
	})
}

func TestRunRefusesATopicWithTwoUses(t *testing.T) {
	inWorld(t, func(w *world) {
		for _, cfg := range []app.HandbookConfig{{RegionsTopic: cities}, {DeadLetterTopic: cities}} {
			w.contains("error", fmt.Sprint(w.handbook(cfg).Run(w.Context())), "a topic of their own")
		}
	})
}
