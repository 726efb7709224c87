package main

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/sync/errgroup"

	"github.com/pin-chessboard/pinsync/adapters/probes"
	"github.com/pin-chessboard/pinsync/app"
)

const drainTimeout = 10 * time.Second

// Host is the whole service.
type Host struct {
	Service *app.Service
	API     *API
}

func (h *Host) routes() http.Handler {
	mux := http.NewServeMux()
	h.API.mount(mux)
	mux.Handle("GET /metrics", promhttp.Handler())
	mux.Handle("GET /", probes.New(h.Service, probes.Config{}))
	return mux
}

// Run serves until ctx ends. It then finishes the requests in hand, and only then stops pinsync.
func (h *Host) Run(ctx context.Context, listener net.Listener) error {
	server := &http.Server{Handler: h.routes(), ReadTimeout: time.Minute}
	syncing, stopSyncing := context.WithCancel(context.WithoutCancel(ctx))
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return h.Service.Run(syncing) })
	group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})

	<-ctx.Done()
	draining, cancel := context.WithTimeout(syncing, drainTimeout)
	defer cancel()
	err := server.Shutdown(draining)
	stopSyncing()
	return errors.Join(err, group.Wait())
}
