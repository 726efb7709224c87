package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"golang.org/x/sync/errgroup"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/configfile"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/setting"
	"github.com/pin-chessboard/pinsync/adapters/probes"
	"github.com/pin-chessboard/pinsync/adapters/telemetry"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/ports"
)

type runCmd struct {
	Names []string `arg:"" optional:"" name:"name" help:"${runnable}; by default all that have a store."`
}

func (c *runCmd) Help() string {
	return "It outlasts any outage. On SIGTERM it stores what it holds, commits and leaves its groups. Run several for more partitions at once."
}

func (c *runCmd) Run(ctx context.Context, sys *system) error {
	// Go ends a process that writes to a closed standard error, unless it asks for the signal.
	brokenPipe := make(chan os.Signal, 1)
	signal.Notify(brokenPipe, syscall.SIGPIPE)
	sys.onClose(func() { signal.Stop(brokenPipe) })

	if err := c.open(ctx, sys); err != nil {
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
	service, err := app.NewService(app.ServiceConfig{RelayElsewhere: built.relay == nil, Logger: sys.log}, built.parts()...)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", sys.settings.HTTPAddr)
	if err != nil {
		return setting.Bad("http-addr", "%w", err)
	}
	defer paceCollector()()

	sys.logStart(ctx, built, listener.Addr())
	defer sys.log.InfoContext(ctx, "stopped")
	routes := withMetrics(probes.New(service, probes.Config{Explain: sys.con.explain}), registry)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return service.Run(ctx) })
	group.Go(func() error { return serve(ctx, listener, routes) })
	return group.Wait()
}

func (c *runCmd) open(ctx context.Context, sys *system) error {
	for _, name := range c.Names {
		if err := sys.checkName(ctx, name, sys.runnableNames()); err != nil {
			return err
		}
	}
	if err := sys.open(); err != nil || len(c.Names) > 0 {
		return err
	}
	return sys.requireListedStores()
}

// requireListedStores refuses to leave out unasked what the config file lists, since run would then be ready without it.
func (sys *system) requireListedStores() error {
	requireStore := func(section configfile.Key, store *part.Store) error {
		if sys.isOpen(store) || !sys.plan.File.Lists(section) {
			return nil
		}
		return fmt.Errorf("%w, but %s has %s: set it, or name the streams to run", errNoDSN(store), sys.plan.File.Name, section)
	}
	for _, st := range sys.plan.Streams {
		if err := requireStore(st.Section, st.Store); err != nil {
			return err
		}
	}
	if outbox := sys.plan.Outbox; outbox != nil {
		return requireStore(configfile.OutboxKey, outbox.Store)
	}
	return nil
}

func (sys *system) logStart(ctx context.Context, built useCases, addr net.Addr) {
	var streams, groups, stores []string
	for _, st := range built.streams {
		streams = append(streams, st.Name())
		groups = append(groups, st.Group())
	}
	if built.relay != nil {
		streams = append(streams, ports.StreamOutbox)
	}
	for _, store := range sys.stores {
		stores = append(stores, store.String())
	}
	sys.log.InfoContext(ctx, "started", "version", sys.plan.Version, "http", addr.String(),
		"streams", strings.Join(streams, ", "), "groups", strings.Join(groups, ", "), "stores", strings.Join(stores, "; "),
		"config", cmp.Or(sys.plan.File.Name, "none"))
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

func (u useCases) parts() []app.Part {
	var parts []app.Part
	for _, st := range u.streams {
		parts = append(parts, st)
	}
	if u.relay != nil {
		parts = append(parts, u.relay)
	}
	return parts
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
