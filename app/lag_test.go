package app_test

import (
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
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

func TestAStallLastsWhileTheSameEventIsNextInLine(t *testing.T) {
	inWorld(t, func(w *world) {
		stalled := func() time.Duration { return time.Since(w.cityLag().Stalled).Round(time.Minute) }
		w.run(w.handbook(app.HandbookConfig{}))
		w.onWrite.fail(errDown)
		old := []event.Message{city(1, "Omsk", 1), city(2, "Perm", 1), city(3, "Tver", 1)}
		for i := range old {
			old[i].Timestamp = time.Now().Add(-24 * time.Hour)
		}
		w.send(old...)
		w.pass(10 * time.Minute)
		w.equal("stall", stalled(), 10*time.Minute)
		w.equal("waiting", w.cityLag().Offsets, int64(3))

		w.onWrite.set(func(r handbook.Record) error { return when(r.Name == "Perm", errDown) })
		for w.cityLag().Offsets == 3 {
			w.pass(time.Second)
		}
		w.equal("stall after a step", stalled(), time.Duration(0))

		w.onWrite.heal()
		w.pass(2 * time.Minute)
		w.equal("when idle", w.cityLag(), ports.LagReport{})
	})
}
