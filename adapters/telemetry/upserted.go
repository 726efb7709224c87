package telemetry

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
)

// upsertCounters count rows written. The platform puts the dimension in the
// metric's name, so these cannot be described before the dimensions start.
type upsertCounters struct {
	mu     sync.Mutex
	byName map[string]prometheus.Counter
}

func newUpsertCounters() *upsertCounters {
	return &upsertCounters{byName: make(map[string]prometheus.Counter)}
}

func (c *upsertCounters) add(dimension string, rows int) {
	name := "dev_stats_dim_" + strings.Map(metricNameRune, dimension) + "_upserted_total"

	c.mu.Lock()
	defer c.mu.Unlock()
	counter, ok := c.byName[name]
	if !ok {
		counter = prometheus.NewCounter(prometheus.CounterOpts{Name: name, Help: "Rows written to the dimension, after folding."})
		c.byName[name] = counter
	}
	counter.Add(increment(rows))
}

// Describe sends nothing, which lets a collector choose its names later.
func (*upsertCounters) Describe(chan<- *prometheus.Desc) {}

func (c *upsertCounters) Collect(metrics chan<- prometheus.Metric) {
	c.mu.Lock()
	all := slices.Collect(maps.Values(c.byName))
	c.mu.Unlock()

	for _, counter := range all {
		metrics <- counter
	}
}

// metricNameRune replaces what Prometheus 2 does not accept in a name.
func metricNameRune(r rune) rune {
	if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
		return r
	}
	return '_'
}
