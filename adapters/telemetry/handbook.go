package telemetry

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/pin-chessboard/pinsync/ports"
)

type handbookMetrics struct {
	lag        *ageVec
	stale      *prometheus.CounterVec
	dead       *prometheus.CounterVec
	mismatches *prometheus.CounterVec
	refreshed  *prometheus.CounterVec
}

func newHandbookMetrics(set *metricSet) *handbookMetrics {
	return &handbookMetrics{
		lag: set.age("chessboard_handbook_sync_lag_seconds",
			"Age of the oldest handbook event not yet stored; 0 when idle.", "kind"),
		stale: set.counter("chessboard_handbook_sync_stale_events_total",
			"Handbook events skipped by the version guard."),
		dead: set.counter("chessboard_handbook_sync_dlq_total",
			"Handbook events sent to the dead-letter topic."),
		mismatches: set.counter("chessboard_handbook_sync_contract_mismatch_total",
			"Handbook events whose ContractVersion is not 1."),
		refreshed: set.counter("chessboard_handbook_name_refresh_projects_total",
			"Projects that got a new region or city name."),
	}
}

func (m *handbookMetrics) start(kinds []string) {
	for _, kind := range kinds {
		m.lag.set(time.Time{}, kind)
	}
	for _, counter := range []*prometheus.CounterVec{m.stale, m.dead, m.mismatches, m.refreshed} {
		add(counter, 0)
	}
}

func (m *handbookMetrics) count(report ports.BatchReport) {
	for _, counts := range report.Kinds {
		add(m.stale, counts.Stale)
		add(m.dead, counts.Dead)
		add(m.mismatches, counts.UnknownContracts)
	}
	add(m.refreshed, report.Projects)
}
