package telemetry

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// integrityMetrics say that a copy may be wrong although its stream is running well.
type integrityMetrics struct {
	lost      *prometheus.CounterVec
	anomalies *prometheus.CounterVec
	drift     *prometheus.GaugeVec
	verified  *prometheus.GaugeVec
}

func newIntegrityMetrics(set *metricSet) *integrityMetrics {
	return &integrityMetrics{
		lost: set.counter("pinsync_lost_events_total",
			"Offsets that retention removed before they were stored.", "stream"),
		anomalies: set.counter("pinsync_anomalies_total",
			"Cases that did not stop the stream, but may have left its copy wrong.", "stream", "anomaly"),
		drift: set.gauge("pinsync_drift_rows",
			"Drift that this process's last audit found.", "stream"),
		verified: set.gauge("pinsync_verified_timestamp_seconds",
			"Unix time at which this process's last audit ended.", "stream"),
	}
}

// start leaves the gauges out: a drift of 0 would vouch for a copy that nobody has checked.
func (m *integrityMetrics) start(stream string) {
	add(m.lost, 0, stream)
	for _, anomaly := range event.Anomalies() {
		add(m.anomalies, 0, stream, string(anomaly))
	}
}

// Lost counts offsets that retention removed before they were stored.
func (o *Observer) Lost(stream string, offsets int64) {
	o.integrity.lost.WithLabelValues(stream).Add(float64(max(offsets, 0)))
}

// Anomaly counts cases of an anomaly.
func (o *Observer) Anomaly(stream string, anomaly event.Anomaly, cases int) {
	add(o.integrity.anomalies, cases, stream, string(anomaly))
}

// Verified records the result of an audit. Before the first, it has no series.
func (o *Observer) Verified(stream string, drift int64, at time.Time) {
	o.integrity.drift.WithLabelValues(stream).Set(float64(drift))
	o.integrity.verified.WithLabelValues(stream).Set(float64(at.UnixMilli()) / 1000)
}
