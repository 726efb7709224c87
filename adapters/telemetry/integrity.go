package telemetry

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// integrityMetrics say that a copy may be wrong although its stream is running well.
type integrityMetrics struct {
	lost      *prometheus.CounterVec
	anomalies *prometheus.CounterVec
	repaired  *prometheus.CounterVec
	letters   *prometheus.GaugeVec
	seen      *prometheus.GaugeVec
	interval  *prometheus.GaugeVec
	drift     *prometheus.GaugeVec
	findings  *prometheus.GaugeVec
	complete  *prometheus.GaugeVec
	verified  *prometheus.GaugeVec
}

func newIntegrityMetrics(set *metricSet) *integrityMetrics {
	return &integrityMetrics{
		lost: set.counter("pinsync_lost_events_total",
			"Offsets that retention removed before they were stored.", "stream"),
		anomalies: set.counter("pinsync_anomalies_total",
			"Cases that did not stop the stream, but may have left its copy wrong.", "stream", "anomaly"),
		repaired: set.counter("pinsync_repaired_rows_total",
			"Rows that this process's audits repaired.", "stream"),
		letters: set.gauge("pinsync_unresolved_letters",
			"Dead letters that wait for an operator. Only the instance that counts them reports it.", "stream"),
		seen: set.gauge("pinsync_finding_seen_timestamp_seconds",
			"Unix time at which this process last met a finding without an audit, or 0.", "stream", "finding"),
		interval: set.gauge("pinsync_audit_interval_seconds",
			"How often the copy is audited. Absent if audits are off.", "stream"),
		drift: set.gauge("pinsync_drift_rows",
			"Drift that the copy's last audit left. Every instance reports the same.", "stream"),
		findings: set.gauge("pinsync_findings",
			"Cases of a finding that the copy's last audit left. Every instance reports the same.", "stream", "finding"),
		complete: set.gauge("pinsync_complete",
			"1 if the copy's last audit left it complete, else 0. Every instance reports the same.", "stream"),
		verified: set.gauge("pinsync_verified_timestamp_seconds",
			"Unix time at which the copy's last audit ended. Every instance reports the same.", "stream"),
	}
}

// start leaves out the gauges of audits and letters: a 0 would vouch for what nobody has checked.
func (m *integrityMetrics) start(stream string) {
	add(m.lost, 0, stream)
	add(m.repaired, 0, stream)
	for _, anomaly := range event.Anomalies() {
		add(m.anomalies, 0, stream, string(anomaly))
	}
	for _, finding := range []audit.Finding{audit.Lost, audit.Outranked} {
		m.seen.WithLabelValues(stream, string(finding)).Set(0)
	}
}

// Letters records the number of unresolved dead letters. Its series exists while this instance counts them.
func (o *Observer) Letters(stream string, unresolved int64, counted bool) {
	if !counted {
		o.integrity.letters.DeleteLabelValues(stream)
		return
	}
	o.integrity.letters.WithLabelValues(stream).Set(float64(unresolved))
}

// Lost counts offsets that retention removed before they were stored.
func (o *Observer) Lost(stream string, offsets int64) {
	o.integrity.lost.WithLabelValues(stream).Add(float64(max(offsets, 0)))
	o.integrity.seen.WithLabelValues(stream, string(audit.Lost)).SetToCurrentTime()
}

// Anomaly counts cases of an anomaly.
func (o *Observer) Anomaly(stream string, anomaly event.Anomaly, cases int) {
	add(o.integrity.anomalies, cases, stream, string(anomaly))
	if anomaly == event.AnomalyOutranked {
		o.integrity.seen.WithLabelValues(stream, string(audit.Outranked)).SetToCurrentTime()
	}
}

// Audits records how often the copy is audited.
func (o *Observer) Audits(stream string, every time.Duration) {
	o.integrity.interval.WithLabelValues(stream).Set(every.Seconds())
}

// Verified records what the copy's last audit left. Before the first, it has no series.
func (o *Observer) Verified(stream string, verdict audit.Verdict) {
	if verdict.At.IsZero() {
		return
	}
	m := o.integrity
	for _, finding := range audit.Findings() {
		if finding.Incomplete() {
			m.findings.WithLabelValues(stream, string(finding)).Set(float64(verdict.Findings[finding]))
		}
	}
	m.drift.WithLabelValues(stream).Set(float64(verdict.Drift()))
	m.complete.WithLabelValues(stream).Set(oneIf(verdict.Complete))
	m.verified.WithLabelValues(stream).Set(float64(verdict.At.UnixMilli()) / 1000)
}

// Repaired counts rows that this instance's audit has repaired.
func (o *Observer) Repaired(stream string, rows int64) {
	o.integrity.repaired.WithLabelValues(stream).Add(float64(max(rows, 0)))
}
