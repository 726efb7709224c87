package main

import (
	"context"
	_ "embed"
	"net/http"

	"github.com/uptrace/bun"
	"golang.org/x/sync/errgroup"

	"github.com/pin-chessboard/pinsync/adapters/cli"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

//go:embed schema.sql
var schema string

// Config holds the names and settings of the parts. The zero value works.
type Config struct {
	Handbook  app.HandbookConfig
	Relay     app.RelayConfig
	Dimension app.DimensionConfig
	Probes    cli.ProbesConfig
}

// Host is the service. It borrows its broker and databases.
type Host struct {
	db         *bun.DB
	store      *postgres.Store
	dimProject *clickhouse.Table[projectRow]
	sync       *app.Stream[handbook.Record]
	relay      *app.Relay
	ingest     *app.Stream[projectRow]
	probes     *cli.Probes
}

// New puts a Host together, without I/O.
func New(broker ports.Broker, db *bun.DB, stats *clickhouse.DB, cfg Config) (*Host, error) {
	projects, err := postgres.NewMappedProjects(db, projectSpec, postgres.Config{})
	if err != nil {
		return nil, err
	}
	store := postgres.NewStore(db, projects.In, postgres.Config{})
	events, err := jsoncodec.NewHandbookCodec(jsoncodec.Format{}, nil)
	if err != nil {
		return nil, err
	}
	cfg.Handbook.Format = events.Definition()
	sync := app.NewHandbookSync(broker, store, events.Decode, cfg.Handbook)
	relay := app.NewRelay(broker, store, cfg.Relay)
	relay.Follow(sync)

	dimProject, err := clickhouse.NewTable[projectRow](stats, dimProjectSpec)
	if err != nil {
		return nil, err
	}
	codec, err := jsoncodec.NewDimensionCodec(readProjectRow, jsoncodec.Format{}, jsoncodec.Mapping{})
	if err != nil {
		return nil, err
	}
	cfg.Dimension.Format = codec.Definition()
	ingest := app.NewDimensionIngest("project", broker, dimProject, codec.Decode, cfg.Dimension)
	probes := cli.NewProbes(cfg.Probes, cli.StreamOf(sync), cli.StreamOf(ingest))
	return &Host{db: db, store: store, dimProject: dimProject, sync: sync, relay: relay, ingest: ingest, probes: probes}, nil
}

// Migrate creates the host's tables and pinsync's.
func (h *Host) Migrate(ctx context.Context) error {
	if _, err := h.db.ExecContext(ctx, schema); err != nil {
		return err
	}
	if err := h.store.Migrate(ctx); err != nil {
		return err
	}
	return h.dimProject.Migrate(ctx)
}

// Run syncs the handbook, publishes projects and fills dim_project until ctx ends.
func (h *Host) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return h.sync.Run(ctx) })
	group.Go(func() error { return h.relay.Run(ctx) })
	group.Go(func() error { return h.ingest.Run(ctx) })
	group.Go(func() error { return h.probes.Run(ctx) })
	return group.Wait()
}

// Mount adds the probes and metrics to the host's own routes.
func (h *Host) Mount(mux *http.ServeMux) {
	mux.Handle("/ops/", http.StripPrefix("/ops", h.probes))
}

// WaitReady returns once Save will not refuse a city that merely has not arrived.
func (h *Host) WaitReady(ctx context.Context) error {
	return h.sync.WaitCaughtUp(ctx)
}
