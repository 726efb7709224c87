// Package telemetry implements [ports.Observer] with Prometheus metrics and OpenTelemetry
// spans. It uses no global registry or provider, and leaves serving the metrics and exporting
// the spans to its host.
package telemetry

import (
	"fmt"

	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel/trace"

	"github.com/pin-chessboard/pinsync/adapters/internal/version"
	"github.com/pin-chessboard/pinsync/ports"
)

// Config says where an Observer reports. The zero value reports nowhere.
type Config struct {
	// Registerer receives the metrics. Nil turns them off.
	Registerer prometheus.Registerer
	// TracerProvider makes the spans. Nil turns them off.
	TracerProvider trace.TracerProvider
}

// Observer turns what the streams report into metrics and spans. It is safe for
// concurrent use. A stream's metrics appear when the stream is started.
type Observer struct {
	streams    *streamMetrics
	handbook   *handbookMetrics
	dimensions *dimensionMetrics
	outbox     *outboxMetrics
	integrity  *integrityMetrics
	tracer     trace.Tracer // nil when tracing is off
}

var _ ports.Observer = (*Observer)(nil)

// NewObserver registers the metrics and returns their Observer. It fails if the
// Registerer has them already, so the streams of one process share one Observer.
func NewObserver(config Config) (*Observer, error) {
	var fixed metricSet
	o := &Observer{
		streams:    newStreamMetrics(&fixed),
		handbook:   newHandbookMetrics(&fixed),
		dimensions: newDimensionMetrics(&fixed),
		outbox:     newOutboxMetrics(&fixed),
		integrity:  newIntegrityMetrics(&fixed),
		tracer:     newTracer(config.TracerProvider),
	}
	buildInfo := fixed.gauge("pinsync_build_info", "1, with the version of pinsync in this program.", "version")
	buildInfo.WithLabelValues(version.Pinsync()).Set(1)
	if config.Registerer == nil {
		return o, nil
	}
	for _, collector := range []prometheus.Collector{fixed, o.dimensions.upserted} {
		if err := config.Registerer.Register(collector); err != nil {
			return nil, fmt.Errorf("register metrics: %w", err)
		}
	}
	return o, nil
}

// Started creates the stream's series at 0, so that their first rise shows.
// Starting a stream again changes nothing.
func (o *Observer) Started(stream string, kinds []string) {
	if !o.streams.start(stream, kinds) {
		return
	}
	switch stream {
	case ports.StreamHandbook:
		o.handbook.start(kinds)
		o.integrity.start(stream)
	case ports.StreamOutbox:
		o.outbox.start()
	default:
		o.dimensions.start(stream)
		o.integrity.start(stream)
	}
}

// Stored counts a committed batch.
func (o *Observer) Stored(report ports.BatchReport) {
	o.streams.count(report)
	switch report.Stream {
	case ports.StreamHandbook:
		o.handbook.count(report)
	case ports.StreamOutbox: // it stores no batches; see Relayed
	default:
		o.dimensions.count(report)
	}
}

// Retrying counts a failure that will be retried.
func (o *Observer) Retrying(stream string) {
	o.streams.retries.WithLabelValues(stream).Inc()
}

// Lag records what is late, and the time from which a lag gauge is measured at each scrape.
func (o *Observer) Lag(stream, kind string, report ports.LagReport) {
	o.streams.late.WithLabelValues(stream, kind).Set(float64(report.Late))
	switch stream {
	case ports.StreamHandbook:
		o.handbook.lag.set(report.Oldest, kind)
	case ports.StreamOutbox: // it reads no topic; see Backlog
	default:
		o.dimensions.lag.set(report.Oldest, stream)
	}
}

// Reachable records a dependency's last check. Before the first, it has no series.
func (o *Observer) Reachable(stream, dependency string, up bool) {
	o.streams.dependencyUp.WithLabelValues(stream, dependency).Set(oneIf(up))
}

// Refused records whether the stream waits for an operator.
func (o *Observer) Refused(stream string, refused bool) {
	o.streams.refused.WithLabelValues(stream).Set(oneIf(refused))
}

// Relayed counts events that the broker has acknowledged.
func (o *Observer) Relayed(events int) { add(o.outbox.published, events) }

// Backlog records what waits in the outbox.
func (o *Observer) Backlog(backlog ports.Backlog) { o.outbox.set(backlog) }
