package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/pin-chessboard/pinsync/app"
)

// Stream is an *app.Stream of any row type.
type Stream struct{ stream stream }

// StreamOf lets streams of different row types stand in one list.
func StreamOf[R any](s *app.Stream[R]) Stream { return Stream{s} }

// ProbesConfig configures [Probes]. The zero value works.
type ProbesConfig struct {
	// Gatherer is the registry that /metrics shows. Nil leaves that route out.
	Gatherer prometheus.Gatherer
	Logger   *slog.Logger // default slog.Default()
}

// Probes serves /healthz, /readyz and /metrics, as the run command does. No
// request changes anything.
type Probes struct {
	mux     *http.ServeMux
	log     *slog.Logger
	streams []stream
	ready   atomic.Bool
}

// NewProbes returns the probes of a host that runs its streams itself. /readyz
// answers 503 until [Probes.Run] has seen every one of them catch up.
func NewProbes(cfg ProbesConfig, streams ...Stream) *Probes {
	list := make([]stream, len(streams))
	for i, s := range streams {
		list[i] = s.stream
	}
	return newProbes(cfg, list)
}

func newProbes(cfg ProbesConfig, streams []stream) *Probes {
	p := &Probes{mux: http.NewServeMux(), log: cmp.Or(cfg.Logger, slog.Default()), streams: streams}
	p.ready.Store(len(streams) == 0)
	if cfg.Gatherer != nil {
		p.mux.Handle("GET /metrics", promhttp.HandlerFor(cfg.Gatherer, promhttp.HandlerOpts{}))
	}
	p.mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	p.mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if !p.ready.Load() {
			http.Error(w, "catching up", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	return p
}

// ServeHTTP implements http.Handler.
func (p *Probes) ServeHTTP(w http.ResponseWriter, r *http.Request) { p.mux.ServeHTTP(w, r) }

// Run watches the streams until ctx ends, and returns nil. It does not run them.
func (p *Probes) Run(ctx context.Context) error {
	var (
		wg       sync.WaitGroup
		caughtUp atomic.Int64
	)
	for _, st := range p.streams {
		wg.Go(func() {
			if st.WaitCaughtUp(ctx) != nil {
				return
			}
			if caughtUp.Add(1) == int64(len(p.streams)) {
				p.ready.Store(true)
			}
			p.log.InfoContext(ctx, "caught-up", "stream", st.Name())
		})
	}
	wg.Wait()
	<-ctx.Done()
	return nil
}
