package telemetry

import "github.com/prometheus/client_golang/prometheus"

// metricSet makes metrics and collects them as one, so that they are registered
// all or none. Even those without labels are vectors: an empty vector exposes
// nothing, which keeps out the metrics of a stream that this process does not run.
type metricSet []prometheus.Collector

func (s *metricSet) counter(name, help string, labels ...string) *prometheus.CounterVec {
	return include(s, prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels))
}

func (s *metricSet) gauge(name, help string, labels ...string) *prometheus.GaugeVec {
	return include(s, prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels))
}

func (s *metricSet) histogram(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
	return include(s, prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels))
}

func (s *metricSet) age(name, help string, labels ...string) *ageVec {
	return include(s, newAgeVec(prometheus.NewDesc(name, help, labels, nil)))
}

func include[C prometheus.Collector](s *metricSet, collector C) C {
	*s = append(*s, collector)
	return collector
}

func (s metricSet) Describe(descs chan<- *prometheus.Desc) {
	for _, collector := range s {
		collector.Describe(descs)
	}
}

func (s metricSet) Collect(metrics chan<- prometheus.Metric) {
	for _, collector := range s {
		collector.Collect(metrics)
	}
}

// add raises a series by n, creating it even if n is 0.
func add(counters *prometheus.CounterVec, n int, labels ...string) {
	counters.WithLabelValues(labels...).Add(increment(n))
}

// increment guards a counter, which panics if it is lowered.
func increment(n int) float64 { return float64(max(n, 0)) }

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
