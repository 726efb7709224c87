package telemetry

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/pin-chessboard/pinsync/ports"
)

type outboxMetrics struct {
	published *prometheus.CounterVec
	backlog   *prometheus.GaugeVec
	failing   *prometheus.GaugeVec
	age       *ageVec
}

func newOutboxMetrics(set *metricSet) *outboxMetrics {
	return &outboxMetrics{
		published: set.counter("pinsync_outbox_published_total",
			"Outbox events that the broker acknowledged, resends included."),
		backlog: set.gauge("pinsync_outbox_backlog_events",
			"Events waiting in the outbox."),
		failing: set.gauge("pinsync_outbox_failing_events",
			"Waiting events that the broker has refused."),
		age: set.age("pinsync_outbox_age_seconds",
			"Age of the oldest event waiting in the outbox; 0 when it is empty."),
	}
}

func (m *outboxMetrics) start() {
	add(m.published, 0)
	m.set(ports.Backlog{})
}

func (m *outboxMetrics) set(backlog ports.Backlog) {
	m.backlog.WithLabelValues().Set(float64(backlog.Events))
	m.failing.WithLabelValues().Set(float64(backlog.Failing))
	m.age.set(backlog.Oldest)
}
