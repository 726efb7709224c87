package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/ports"
)

// Stream is an *app.Stream of any row type.
type Stream struct{ stream stream }

// StreamOf lets streams of different row types stand in one list.
func StreamOf[R any](s *app.Stream[R]) Stream { return Stream{s} }

// ProbesConfig configures [Probes]. The zero value works.
type ProbesConfig struct {
	// Gatherer is the registry that /metrics shows. Nil leaves that route out.
	Gatherer prometheus.Gatherer
	// Relay, if set, keeps the host from being ready while its definition is not the store's.
	Relay  *app.Relay
	Logger *slog.Logger // default slog.Default()
}

// Probes serves /healthz, /readyz and /metrics, as the run command does. No
// request changes anything.
type Probes struct {
	mux     *http.ServeMux
	log     *slog.Logger
	streams []stream
	relay   *app.Relay // may be nil
	explain func(error) string
	ready   atomic.Bool
}

// NewProbes returns the probes of a host that runs its streams itself. /readyz
// answers 503 until [Probes.Run] has seen every one of them catch up, and while one has a Refusal.
func NewProbes(cfg ProbesConfig, streams ...Stream) *Probes {
	list := make([]stream, len(streams))
	for i, s := range streams {
		list[i] = s.stream
	}
	return newProbes(cfg, list, error.Error)
}

func newProbes(cfg ProbesConfig, streams []stream, explain func(error) string) *Probes {
	p := &Probes{mux: http.NewServeMux(), log: cmp.Or(cfg.Logger, slog.Default()), streams: streams, relay: cfg.Relay, explain: explain}
	p.ready.Store(len(streams) == 0)
	if cfg.Gatherer != nil {
		p.mux.Handle("GET /metrics", promhttp.HandlerFor(cfg.Gatherer, promhttp.HandlerOpts{}))
	}
	p.mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	p.mux.HandleFunc("GET /readyz", p.serveReady)
	return p
}

func (p *Probes) serveReady(w http.ResponseWriter, _ *http.Request) {
	var refusals []string
	note := func(name string, refusal error) {
		if refusal != nil {
			refusals = append(refusals, name+": "+printable(oneLine(p.explain(refusal))))
		}
	}
	for _, st := range p.streams {
		note(st.Name(), st.Refusal())
	}
	if p.relay != nil {
		note(ports.StreamOutbox, p.relay.Refusal())
	}
	switch {
	case len(refusals) > 0:
		http.Error(w, strings.Join(refusals, "\n"), http.StatusServiceUnavailable)
	case !p.ready.Load():
		http.Error(w, "catching up", http.StatusServiceUnavailable)
	default:
		fmt.Fprintln(w, "ok")
	}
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
