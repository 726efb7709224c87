package main

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"
)

// heapFloor is memory that run allocates and never touches. Its live heap is so small
// that a backlog would have the collector run all the time. Unlike a higher GOGC
// or a memory limit, a floor does no harm when the heap is large.
const heapFloor = 32 << 20

type runCmd struct {
	Parts []string `arg:"" optional:"" name:"part" enum:"handbook,developer,outbox" help:"handbook, developer, outbox; by default all that have a store."`
}

func (c *runCmd) Help() string {
	return "It outlasts any outage. On SIGTERM it stores what it holds, commits and leaves its groups. Run several for more partitions at once."
}

// service is what run needs.
type service struct {
	system   *system
	registry *prometheus.Registry
	log      *slog.Logger
}

func (c *runCmd) Run(ctx context.Context, s *settings, con console) error {
	svc, cleanup, err := injectService(ctx, s, con, c.Parts)
	if err != nil {
		return err
	}
	defer cleanup()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.HTTPAddr)
	if err != nil {
		return badSetting("http-addr", "%w", err)
	}
	defer runtime.KeepAlive(make([]byte, heapFloor))
	return svc.run(ctx, listener)
}

func (svc *service) run(ctx context.Context, listener net.Listener) error {
	var behind atomic.Int32
	behind.Store(int32(len(svc.system.streams)))
	server := newServer(svc.registry, func() bool { return behind.Load() == 0 })
	svc.log.InfoContext(ctx, "started", "version", buildVersion(), "http", listener.Addr().String())

	group, ctx := errgroup.WithContext(ctx)
	for _, st := range svc.system.streams {
		group.Go(func() error { return st.Run(ctx) })
		group.Go(func() error {
			if st.WaitCaughtUp(ctx) == nil {
				behind.Add(-1)
				svc.log.InfoContext(ctx, "caught-up", "stream", st.Name())
			}
			return nil
		})
	}
	if relay := svc.system.relay; relay != nil {
		group.Go(func() error { return relay.Run(ctx) })
	}
	group.Go(func() error {
		defer context.AfterFunc(ctx, func() { _ = server.Close() })()
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	err := group.Wait()
	svc.log.InfoContext(ctx, "stopped")
	return err
}
