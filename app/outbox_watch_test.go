package app_test

import (
	"strings"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/ports"
)

func TestAForgottenRelayShowsInTheGaugeTheLogAndVerify(t *testing.T) {
	inWorld(t, func(w *world) {
		var logged strings.Builder
		stream := w.handbook(app.HandbookConfig{Logger: lines(&logged)})
		verify := func() app.Report {
			report, err := stream.Verify(w.Context(), nil)
			w.must(err)
			return report
		}
		w.addProject(1, 7, "Kazan")
		stop := w.run(stream)
		w.send(city(7, "Qazan", 1))
		renamed := time.Now()

		w.pass(30 * time.Second)
		reports := w.observer.BacklogCalls()
		w.equal("backlog", reports[len(reports)-1].Backlog, ports.Backlog{Events: 1, Oldest: renamed})
		w.equal("complete while the event is fresh", verify().Complete(), true)

		w.pass(time.Minute)
		stop()
		w.equal("warnings", strings.Count(logged.String(), "level=WARN msg=outbox-overdue"), 1)
		report := verify()
		w.equal("complete", report.Complete(), false)
		w.contains("overdue", strings.Join(report.Findings[audit.Overdue].Examples, ""), "no relay runs")

		w.run(w.relay(app.RelayConfig{}))
		w.equal("complete once a relay runs", verify().Complete(), true)
	})
}
