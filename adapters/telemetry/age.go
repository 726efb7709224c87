package telemetry

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// ageVec is a gauge of the time since a moment. It is worked out at each scrape,
// so it keeps rising when an outage stops the reports.
type ageVec struct {
	desc *prometheus.Desc

	mu     sync.Mutex
	series map[string]ageSeries
}

type ageSeries struct {
	labels []string
	since  time.Time
}

func newAgeVec(desc *prometheus.Desc) *ageVec {
	return &ageVec{desc: desc, series: make(map[string]ageSeries)}
}

func (v *ageVec) set(since time.Time, labels ...string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.series[strings.Join(labels, "\x00")] = ageSeries{labels: labels, since: since}
}

func (v *ageVec) Describe(descs chan<- *prometheus.Desc) { descs <- v.desc }

func (v *ageVec) Collect(metrics chan<- prometheus.Metric) {
	// A copy, so that a slow scrape does not block a report.
	v.mu.Lock()
	all := slices.Collect(maps.Values(v.series))
	v.mu.Unlock()

	for _, series := range all {
		metric, err := prometheus.NewConstMetric(v.desc, prometheus.GaugeValue, secondsSince(series.since), series.labels...)
		if err != nil {
			metric = prometheus.NewInvalidMetric(v.desc, err)
		}
		metrics <- metric
	}
}

// secondsSince is 0 for the zero time, and for one from a clock ahead of ours.
func secondsSince(t time.Time) float64 {
	if t.IsZero() {
		return 0
	}
	return max(time.Since(t), 0).Seconds()
}
