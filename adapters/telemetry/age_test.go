package telemetry_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/telemetry"
	"github.com/pin-chessboard/pinsync/ports"
)

func TestAgesAreMeasuredAtEachScrape(t *testing.T) {
	reports := map[string]func(*telemetry.Observer, time.Time){
		"chessboard_handbook_sync_lag_seconds{kind=city}": func(o *telemetry.Observer, oldest time.Time) {
			o.Lag(ports.StreamHandbook, "city", ports.LagReport{Oldest: oldest})
		},
		"dev_stats_dim_ingest_lag_seconds{dimension=developer}": func(o *telemetry.Observer, oldest time.Time) {
			o.Lag(ports.StreamDeveloper, "developer", ports.LagReport{Oldest: oldest})
		},
		"pinsync_outbox_age_seconds": func(o *telemetry.Observer, oldest time.Time) {
			o.Backlog(ports.Backlog{Oldest: oldest})
		},
	}
	for series, report := range reports {
		t.Run(series, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				observer, registry := newObserver(t)
				observer.Started(ports.StreamHandbook, []string{"city", "region"})
				observer.Started(ports.StreamDeveloper, []string{"developer"})
				observer.Started(ports.StreamOutbox, nil)

				report(observer, time.Now().Add(-10*time.Second))
				wantSamples(t, registry, samples{series: 10})

				time.Sleep(10 * time.Minute) // an outage, on the bubble's clock
				wantSamples(t, registry, samples{series: 610, "chessboard_handbook_sync_lag_seconds{kind=region}": 0})

				report(observer, time.Time{})
				wantSamples(t, registry, samples{series: 0})

				report(observer, time.Now().Add(time.Hour))
				wantSamples(t, registry, samples{series: 0})
			})
		})
	}
}
