package app_test

import (
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// cityLag returns what the observer was last told of the cities.
func (w *world) cityLag() (report ports.LagReport) {
	for _, call := range w.observer.LagCalls() {
		if call.Kind == "city" {
			report = call.Report
		}
	}
	return report
}

func TestLagRisesForAnEventThatIsStampedAhead(t *testing.T) {
	inWorld(t, func(w *world) {
		lag := func() time.Duration { return time.Since(w.cityLag().Oldest).Round(time.Minute) }
		stuckAt := func(name string) {
			w.onWrite.set(func(r handbook.Record) error { return when(r.Name == name, errDown) })
		}
		w.run(w.handbook(app.HandbookConfig{}))
		stuckAt("Omsk")
		for id, name := range []string{"Omsk", "Perm"} {
			m := city(int64(id+1), name, 1)
			m.Timestamp = time.Now().Add(55 * time.Minute)
			w.send(m)
			w.pass(10 * time.Minute)
		}
		w.equal("lag of the first", lag(), 20*time.Minute)
		stuckAt("Perm")
		w.pass(time.Minute)
		w.equal("lag of the second", lag(), 11*time.Minute)
	})
}

func TestEventsAreLateOnceTheFirstOfTheirPartitionHasWaitedAMinute(t *testing.T) {
	inWorld(t, func(w *world) {
		w.run(w.handbook(app.HandbookConfig{}))
		w.onWrite.fail(errDown)
		w.send(city(1, "Omsk", 1), city(2, "Perm", 1))
		w.pass(50 * time.Second)
		w.equal("late at first", w.cityLag().Late, int64(0))
		w.send(city(3, "Tver", 1))
		w.pass(20 * time.Second)
		w.equal("late after a minute", w.cityLag().Late, int64(3))

		w.onWrite.heal()
		w.pass(2 * time.Minute)
		w.equal("when idle", w.cityLag(), ports.LagReport{})
	})
}
