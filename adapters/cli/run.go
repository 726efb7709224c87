package cli

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"golang.org/x/sync/errgroup"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/setting"
	"github.com/pin-chessboard/pinsync/adapters/telemetry"
	"github.com/pin-chessboard/pinsync/ports"
)

// heapFloor is memory that run allocates and never touches. Its live heap is so small
// that a backlog would have the collector run all the time. Unlike a higher GOGC
// or a memory limit, a floor does no harm when the heap is large.
const heapFloor = 32 << 20

type runCmd struct {
	Names []string `arg:"" optional:"" name:"name" enum:"${runnable}" help:"${runnable_help}; by default all that have a store."`
}

func (c *runCmd) Help() string {
	return "It outlasts any outage. On SIGTERM it stores what it holds, commits and leaves its groups. Run several for more partitions at once."
}

func (c *runCmd) Run(ctx context.Context, sys *system) error {
	// Go ends a process that writes to a closed standard error, unless it asks for the signal.
	brokenPipe := make(chan os.Signal, 1)
	signal.Notify(brokenPipe, syscall.SIGPIPE)
	sys.onClose(func() { signal.Stop(brokenPipe) })

	if err := sys.open(); err != nil {
		return err
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	observer, err := sys.newObserver(ctx, registry)
	if err != nil {
		return err
	}
	built, err := sys.build(c.Names, observer)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", sys.settings.HTTPAddr)
	if err != nil {
		return setting.Bad("http-addr", "%w", err)
	}
	floor := make([]byte, heapFloor)
	defer runtime.KeepAlive(floor)

	sys.log.InfoContext(ctx, "started", "version", sys.plan.Version, "http", listener.Addr().String())
	defer sys.log.InfoContext(ctx, "stopped")
	return built.run(ctx, newProbes(ProbesConfig{Gatherer: registry, Logger: sys.log}, built.streams), listener)
}

func (sys *system) newObserver(ctx context.Context, registry prometheus.Registerer) (ports.Observer, error) {
	cfg := telemetry.Config{Registerer: registry}
	if sys.plan.Tracing != nil {
		provider, shutdown, err := sys.plan.Tracing(ctx, sys.log)
		if err != nil {
			return nil, err
		}
		sys.onClose(shutdown)
		cfg.TracerProvider = provider
	}
	return telemetry.NewObserver(cfg)
}

func (u useCases) run(ctx context.Context, probes *Probes, listener net.Listener) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, st := range u.streams {
		group.Go(func() error { return st.Run(ctx) })
	}
	if u.relay != nil {
		group.Go(func() error { return u.relay.Run(ctx) })
	}
	group.Go(func() error { return probes.Run(ctx) })
	group.Go(func() error { return serve(ctx, listener, probes) })
	return group.Wait()
}

func serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       10 * time.Second,
		WriteTimeout:      10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    16 << 10,
	}
	stop := context.AfterFunc(ctx, func() { _ = server.Close() })
	defer stop()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
