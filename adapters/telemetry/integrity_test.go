package telemetry_test

import (
	"strings"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

func TestLossesAndAnomaliesCountFromZero(t *testing.T) {
	observer, registry := newObserver(t)
	observer.Started(ports.StreamHandbook, []string{"city"})
	observer.Started("building", []string{"building"})
	observer.Lost("building", 100)
	observer.Lost("building", 5)
	observer.Anomaly("building", event.AnomalyOutranked, 2)
	wantSamples(t, registry, samples{
		"pinsync_lost_events_total{stream=handbook}":                      0,
		"pinsync_lost_events_total{stream=building}":                      105,
		"pinsync_anomalies_total{anomaly=foreign-member,stream=handbook}": 0,
		"pinsync_anomalies_total{anomaly=foreign-member,stream=building}": 0,
		"pinsync_anomalies_total{anomaly=outranked,stream=building}":      2,
	})
}

func TestAuditGaugesAreAbsentUntilAResultAndThenHoldTheLast(t *testing.T) {
	observer, registry := newObserver(t)
	observer.Started(ports.StreamHandbook, []string{"city"})
	for series := range scrape(t, registry) {
		if strings.HasPrefix(series, "pinsync_drift") || strings.HasPrefix(series, "pinsync_verified") {
			t.Errorf("%s exists before any audit", series)
		}
	}
	observer.Verified(ports.StreamHandbook, 7, time.Unix(100, 0))
	observer.Verified(ports.StreamHandbook, 3, time.UnixMilli(200_500))
	wantSamples(t, registry, samples{"pinsync_drift_rows{stream=handbook}": 3, "pinsync_verified_timestamp_seconds{stream=handbook}": 200.5})
}
