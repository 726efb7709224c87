package app_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

func TestStatusShowsRowsLagAndUnresolvedLetters(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.withLetters(city(1, "Omsk", 1), city(2, " ", 1))
		w.pass(time.Minute)
		oldest := time.Now()
		w.send(city(3, "Tver", 1))
		w.pass(time.Minute)
		w.send(city(4, "Ufa", 1))

		status, err := stream.Status(w.Context())
		w.must(err)
		w.equal("status", status, app.Status{DeadLetters: 1, Topics: []app.TopicStatus{
			{Topic: countries, Kind: "country", Rows: 1},
			{Topic: regions, Kind: "region", Rows: 1},
			{Topic: cities, Kind: "city", Rows: 2, Lag: event.Lag{Offsets: 2, Oldest: oldest}},
			{Topic: currencies, Kind: "currency"},
		}})

		w.restore(0)
		status, err = stream.Status(w.Context())
		w.must(err)
		w.equal("lag of a restored store", status.Topics[2].Lag.Offsets, int64(4))
	})
}

func TestStatusNeedsNoLetterTopic(t *testing.T) {
	inWorld(t, func(w *world) {
		status, err := w.dimension(app.DimensionConfig{DeadLetterTopic: "absent"}).Status(w.Context())
		w.must(err)
		w.equal("status", status, app.Status{Topics: []app.TopicStatus{{Topic: developers, Kind: "developer"}}})
	})
}

func TestLagAndReachabilityAreReportedThroughAnOutage(t *testing.T) {
	inWorld(t, func(w *world) {
		cityLag := func() (oldest time.Time) {
			for _, call := range w.observer.LagCalls() {
				if call.Kind == "city" {
					oldest = call.Report.Oldest
				}
			}
			return oldest
		}
		w.run(w.handbook(app.HandbookConfig{}))
		w.onCommit.fail(errDown)
		w.onPositions.fail(errDown)
		w.store.Break(errDown)
		sent := time.Now()
		w.send(city(1, "Omsk", 1))
		w.pass(10 * time.Minute)
		w.equal("oldest event in the outage", cityLag(), sent)
		w.equal("store and broker", []bool{w.reachable(ports.DependencyStore), w.reachable(ports.DependencyBroker)}, []bool{false, true})

		w.onCommit.heal()
		w.onPositions.heal()
		w.store.Break(nil)
		w.pass(2 * time.Minute)
		w.equal("oldest event when idle", cityLag(), time.Time{})
		w.equal("store", w.reachable(ports.DependencyStore), true)
	})
}

func TestWaitCaughtUpReturnsOnceTheEventsSeenAtItsCallAreStored(t *testing.T) {
	inWorld(t, func(w *world) {
		w.onWrite.set(func(r handbook.Record) error { return when(r.Name == "Late", errDown) })
		w.onCommit.failFirst(2, errDown)
		stream := w.handbook(app.HandbookConfig{})
		w.send(city(1, "Omsk", 1))
		w.run(stream)
		time.AfterFunc(time.Second/2, func() { w.broker.Publish(w.Context(), []event.Message{city(2, "Late", 1)}) })

		waited := timed(func() { w.must(stream.WaitCaughtUp(w.Context())) })
		w.equal("wait", waited.Truncate(time.Second), 3*time.Second)
	})
}

func TestWaitCaughtUpSaysWhatWasInTheWay(t *testing.T) {
	inWorld(t, func(w *world) {
		ctx, cancel := context.WithTimeout(w.Context(), time.Minute)
		defer cancel()
		err := w.handbook(app.HandbookConfig{CitiesTopic: "absent"}).WaitCaughtUp(ctx)
		w.equal("error", err, context.DeadlineExceeded)
		w.equal("obstacle", err, ports.ErrNoTopic)
	})
}

func TestSampleDecodesTheLatestEventsAndChangesNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		w.send(city(1, " ", 1), city(2, "Perm", 1, "ContractVersion", "2"), city(3, " ", 1), message(cities, "not JSON"))
		w.send(region(1, "Altai", 1))
		samples, err := w.handbook(app.HandbookConfig{CountriesTopic: "absent"}).Sample(w.Context(), 3)
		w.must(err)
		for i := range samples { // The next test has these.
			samples[i].Messages = nil
			samples[i].Sound = nil
			samples[i].CommonDefects = nil
		}
		w.equal("samples", samples, []app.TopicSample{
			{Topic: "absent"},
			{Topic: regions, Partitions: 1, Sampled: 1},
			{Topic: cities, Partitions: 1, Sampled: 3, Defects: 2, FirstDefect: cities + ":0:2: Name is blank", UnknownContracts: 1},
			{Topic: currencies, Partitions: 1},
		})
		w.equal("transactions and messages", len(w.onCommit.calls())+len(w.onPublish.calls()), 0)
	})
}

func TestSampleCountsDefectsByCauseAndKeepsASoundEvent(t *testing.T) {
	inWorld(t, func(w *world) {
		w.send(city(1, " ", 1), city(-2, "A", 1), city(3, "Tver", 1), city(-44, "B", 1))
		found, err := app.NewHandbookSampler(w.broker, jsoncodec.DecodeHandbook, app.HandbookConfig{}).Sample(w.Context(), 10)
		w.must(err)
		var causes []string
		for _, c := range found[2].CommonDefects {
			causes = append(causes, fmt.Sprint(c.Count, " ", c.Defect.Reason))
		}
		w.equal("defects", causes, []string{"2 Id -2 is not positive", "1 Name is blank"})
		w.equal("the sound event", string(found[2].Sound.Key), "3")
	})
}

func TestEventsBehindAnOpenTransactionAreLagAndAreWaitedFor(t *testing.T) {
	inWorld(t, func(w *world) {
		stream := w.handbook(app.HandbookConfig{})
		w.run(stream)
		since := time.Now()
		commit, err := w.broker.BeginTransaction(city(1, "Omsk", 1))
		w.must(err)
		w.send(city(2, "Perm", 1))
		w.pass(2 * time.Minute)

		status, err := stream.Status(w.Context())
		w.must(err)
		w.equal("lag", status.Topics[2].Lag, event.Lag{Offsets: 2, Oldest: since})
		report, _ := w.audit(stream.Verify)
		w.equal("overdue", report.Findings[audit.Overdue].Count, int64(2))

		time.AfterFunc(time.Minute, commit)
		w.must(stream.WaitCaughtUp(w.Context()))
		w.equal("cities", w.cityNames(), names{1: "Omsk", 2: "Perm", 7: "Kazan"})
	})
}

func TestAForeignMemberIsReportedOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		w.broker.AddForeignMember(handbookGroup, "rdkafka")
		w.run(w.handbook(app.HandbookConfig{}))
		w.pass(time.Minute)
		calls := w.observer.AnomalyCalls()
		if len(calls) != 1 || calls[0].Anomaly != event.AnomalyForeignMember {
			w.Errorf("got the anomalies %+v", calls)
		}
	})
}
