package app_test

import (
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

func TestLagRisesForAnEventThatIsStampedAhead(t *testing.T) {
	inWorld(t, func(w *world) {
		lag := func() (waited time.Duration) {
			for _, call := range w.observer.LagCalls() {
				if call.Kind == "city" {
					waited = time.Since(call.Oldest)
				}
			}
			return waited.Round(time.Minute)
		}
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
