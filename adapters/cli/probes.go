package cli

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/pin-chessboard/pinsync/adapters/probes"
	"github.com/pin-chessboard/pinsync/app"
)

// Stream is an *app.Stream of any row type.
type Stream = app.Part

// StreamOf returns s, for [NewProbes].
func StreamOf[R any](s *app.Stream[R]) Stream { return s }

// ProbesConfig configures [Probes]. The zero value works.
type ProbesConfig struct {
	// Gatherer is the registry that /metrics shows. Nil leaves that route out.
	Gatherer prometheus.Gatherer
	// Relay, if set, counts for /readyz too.
	Relay  *app.Relay
	Logger *slog.Logger // default slog.Default()
}

// Probes serves the routes of package probes, and /metrics, for a host that runs each of its
// streams itself. A host with an app.Service needs only that package.
type Probes struct {
	http.Handler
	readiness *app.Readiness
}

// NewProbes returns the probes of streams. /readyz answers 503 until [Probes.Run] has seen each catch up.
func NewProbes(cfg ProbesConfig, streams ...Stream) *Probes {
	parts := append([]app.Part{}, streams...)
	if cfg.Relay != nil {
		parts = append(parts, cfg.Relay)
	}
	readiness := app.NewReadiness(cfg.Logger, parts...)
	return &Probes{withMetrics(probes.New(readiness, probes.Config{}), cfg.Gatherer), readiness}
}

// Run watches the streams until ctx ends, and returns nil. It does not run them.
func (p *Probes) Run(ctx context.Context) error {
	p.readiness.Watch(ctx)
	return nil
}

// withMetrics adds /metrics to routes, unless gatherer is nil.
func withMetrics(routes http.Handler, gatherer prometheus.Gatherer) http.Handler {
	if gatherer == nil {
		return routes
	}
	metrics := promhttp.HandlerFor(gatherer, promhttp.HandlerOpts{})
	mux := http.NewServeMux()
	mux.Handle("GET /", routes)
	mux.Handle("GET /metrics", metrics)
	return mux
}
