package telemetry

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/pin-chessboard/pinsync/ports"
)

// dimensionMetrics serve every dimension. The platform's names label it
// "dimension"; pinsync's own label it "stream", as they do every stream.
type dimensionMetrics struct {
	upserted     *upsertCounters
	lag          *ageVec
	batchSize    *prometheus.HistogramVec
	unknownEnums *prometheus.CounterVec
	dead         *prometheus.CounterVec
	mismatches   *prometheus.CounterVec
}

func newDimensionMetrics(set *metricSet) *dimensionMetrics {
	sizeBuckets := []float64{1, 5, 10, 50, 100, 250, 500, 1000, 5000, 10000, 50000}
	return &dimensionMetrics{
		upserted: newUpsertCounters(),
		lag: set.age("dev_stats_dim_ingest_lag_seconds",
			"Age of the oldest dimension event not yet stored; 0 when idle.", "dimension"),
		batchSize: set.histogram("dev_stats_dim_ingest_batch_size",
			"Records read per stored batch, before folding.", sizeBuckets, "dimension"),
		unknownEnums: set.counter("chessboard_sync_unknown_enum_total",
			"Enum values that were stored although they are not in the contract.", "dimension"),
		dead: set.counter("pinsync_dimension_dlq_total",
			"Dimension events sent to the dead-letter topic.", "stream"),
		mismatches: set.counter("pinsync_dimension_contract_mismatch_total",
			"Dimension events whose ContractVersion is not 1.", "stream"),
	}
}

func (m *dimensionMetrics) start(dimension string) {
	m.upserted.add(dimension, 0)
	m.lag.set(time.Time{}, dimension)
	m.batchSize.WithLabelValues(dimension)
	for _, counter := range []*prometheus.CounterVec{m.unknownEnums, m.dead, m.mismatches} {
		add(counter, 0, dimension)
	}
}

func (m *dimensionMetrics) count(report ports.BatchReport) {
	var records int
	for _, counts := range report.Kinds {
		records += counts.Applied + counts.Duplicate + counts.Stale + counts.Tombstones + counts.Dead
		add(m.unknownEnums, counts.UnknownEnums, report.Stream)
		add(m.dead, counts.Dead, report.Stream)
		add(m.mismatches, counts.UnknownContracts, report.Stream)
	}
	m.upserted.add(report.Stream, report.Rows)
	// A batch that only moves offsets past transaction markers is not counted.
	if records > 0 {
		m.batchSize.WithLabelValues(report.Stream).Observe(float64(records))
	}
}
