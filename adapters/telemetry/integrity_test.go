package telemetry_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pin-chessboard/pinsync/domain/audit"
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

func TestRepairsCountFromZero(t *testing.T) {
	observer, registry := newObserver(t)
	observer.Started(ports.StreamHandbook, []string{"city"})
	observer.Started("building", []string{"building"})
	observer.Repaired("building", 100)
	observer.Repaired("building", 5)
	wantSamples(t, registry, samples{
		"pinsync_repaired_rows_total{stream=handbook}": 0,
		"pinsync_repaired_rows_total{stream=building}": 105,
	})
}

func TestAuditGaugesAreAbsentUntilAVerdict(t *testing.T) {
	observer, registry := newObserver(t)
	observer.Started(ports.StreamHandbook, []string{"city"})
	observer.Verified(ports.StreamHandbook, audit.Verdict{})
	for series := range scrape(t, registry) {
		for _, gauge := range []string{"pinsync_drift", "pinsync_verified", "pinsync_complete", "pinsync_findings"} {
			if strings.HasPrefix(series, gauge) {
				t.Errorf("%s exists before any audit", series)
			}
		}
	}
}

func TestAuditGaugesHoldTheLastVerdict(t *testing.T) {
	observer, registry := newObserver(t)
	observer.Verified("building", audit.Verdict{
		At:       time.Unix(100, 0),
		Findings: map[audit.Finding]int64{audit.Missing: 4, audit.Outranked: 3, audit.Vanished: 9},
	})
	wantSamples(t, registry, samples{
		"pinsync_drift_rows{stream=building}":                 7,
		"pinsync_complete{stream=building}":                   0,
		"pinsync_findings{finding=outranked,stream=building}": 3,
		"pinsync_findings{finding=vanished,stream=building}":  9,
		"pinsync_findings{finding=blocked,stream=building}":   0,
	})
	if _, found := scrape(t, registry)["pinsync_findings{finding=expired,stream=building}"]; found {
		t.Error("a finding that leaves the copy complete has a series")
	}
	observer.Verified("building", audit.Verdict{At: time.UnixMilli(200_500), Complete: true})
	wantSamples(t, registry, samples{
		"pinsync_drift_rows{stream=building}":                 0,
		"pinsync_complete{stream=building}":                   1,
		"pinsync_findings{finding=vanished,stream=building}":  0,
		"pinsync_verified_timestamp_seconds{stream=building}": 200.5,
	})
}

func TestOnlyTheInstanceThatCountsLettersReportsThem(t *testing.T) {
	const series = "pinsync_unresolved_letters{stream=building}"
	observer, registry := newObserver(t)
	observer.Letters("building", 3, true)
	wantSamples(t, registry, samples{series: 3})
	observer.Letters("building", 0, false)
	if _, found := scrape(t, registry)[series]; found {
		t.Error("the count outlives the counting")
	}
}

func TestTheConsumersFindingsAreDated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		observer, registry := newObserver(t)
		now := float64(time.Now().Unix())
		observer.Lost("building", 1)
		observer.Anomaly("building", event.AnomalyOutranked, 1)
		time.Sleep(time.Minute) // on the bubble's clock
		observer.Lost("building", 1)
		observer.Anomaly("building", event.AnomalyForeignMember, 1)
		wantSamples(t, registry, samples{
			"pinsync_finding_seen_timestamp_seconds{finding=outranked,stream=building}": now,
			"pinsync_finding_seen_timestamp_seconds{finding=lost,stream=building}":      now + 60,
		})
	})
}
