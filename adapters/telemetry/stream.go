package telemetry

import (
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// streamMetrics are those that have one name for all streams.
type streamMetrics struct {
	started      sync.Map // the set of stream names
	startTime    *prometheus.GaugeVec
	events       *prometheus.CounterVec
	retries      *prometheus.CounterVec
	latency      *prometheus.HistogramVec
	dependencyUp *prometheus.GaugeVec
	refused      *prometheus.GaugeVec
	late         *prometheus.GaugeVec
}

func newStreamMetrics(set *metricSet) *streamMetrics {
	// The buckets include the promised freshness (60 and 300 s) and the lag alerts' limits.
	latencyBuckets := []float64{.005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60, 300, 900, 3600}
	return &streamMetrics{
		startTime: set.gauge("pinsync_stream_start_time_seconds",
			"Unix time at which the stream's counters were 0.", "stream"),
		events: set.counter("pinsync_events_total",
			"Events in committed batches, by outcome.", "stream", "kind", "outcome"),
		retries: set.counter("pinsync_retries_total",
			"Failures that were to be retried.", "stream"),
		latency: set.histogram("pinsync_event_to_store_seconds",
			"Time from the earliest applied event of a batch to the batch's commit.", latencyBuckets, "stream"),
		dependencyUp: set.gauge("pinsync_dependency_up",
			"1 if the dependency answered its last check, else 0.", "stream", "dependency"),
		refused: set.gauge("pinsync_stream_refused",
			"1 while the stream leaves its copy alone until an operator acts, else 0.", "stream"),
		late: set.gauge("pinsync_late_events",
			"Offsets not yet stored, in partitions whose next event has waited over a minute.", "stream", "kind"),
	}
}

// start reports false if the stream was started before.
func (m *streamMetrics) start(stream string, kinds []string) bool {
	if _, again := m.started.LoadOrStore(stream, struct{}{}); again {
		return false
	}
	m.startTime.WithLabelValues(stream).SetToCurrentTime()
	add(m.retries, 0, stream)
	m.refused.WithLabelValues(stream).Set(0)
	for _, kind := range kinds {
		m.countEvents(stream, kind, event.Tally{})
		m.latency.WithLabelValues(stream)
		m.late.WithLabelValues(stream, kind).Set(0)
	}
	return true
}

func (m *streamMetrics) count(report ports.BatchReport) {
	for kind, counts := range report.Kinds {
		m.countEvents(report.Stream, kind, counts.Tally)
	}
	if !report.Oldest.IsZero() {
		m.latency.WithLabelValues(report.Stream).Observe(secondsSince(report.Oldest))
	}
}

func (m *streamMetrics) countEvents(stream, kind string, tally event.Tally) {
	add(m.events, tally.Applied, stream, kind, "applied")
	add(m.events, tally.Duplicate, stream, kind, "duplicate")
	add(m.events, tally.Stale, stream, kind, "stale")
	add(m.events, tally.Tombstones, stream, kind, "tombstone")
	add(m.events, tally.Dead, stream, kind, "dead")
}
