package release

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/adapters/probes"
	"github.com/pin-chessboard/pinsync/adapters/wiring"
	"github.com/pin-chessboard/pinsync/adapters/wiring/memorywire"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

func onlyDevelopers(stream *app.Stream[dimension.Developer]) wiring.Dimensions {
	return wiring.Dimensions{stream}
}

// ProvideToSets gives the sets what they need.
func ProvideToSets(broker ports.Broker, table ports.DimensionStore[projectRow], observer ports.Observer) {
	all := wiring.Settings{
		Handbook: app.HandbookConfig{}, Relay: app.RelayConfig{}, Developers: wiring.DimensionSettings{},
		Format: jsoncodec.Format{}, Mappings: map[handbook.Kind]jsoncodec.Mapping{}, Logger: slog.Default(), Observer: observer,
	}
	own := wiring.DimensionSettings{Config: app.DimensionConfig{}, Format: jsoncodec.Format{}, Mapping: jsoncodec.Mapping{}}
	projects, err := wiring.NewDimension(all, "project", own, broker, table, readProjectRow)
	show(wiring.Dimensions{projects}, err)
	fmt.Println(clickhouse.Settings{DSN: "clickhouse://"}, memorywire.Projects(nil) == nil)
}

// RunService runs every part as one.
func RunService(ctx context.Context, mux *http.ServeMux, broker ports.Broker, db *bun.DB) error {
	store, err := postgres.NewDatabase(db, postgres.Settings{
		DSN: "postgres://", Config: postgres.Config{}, ProjectSpec: &projectSpec, Projects: bunSitesIn, EncodeProject: jsoncodec.EncodeProject,
		MigrationSQL: "SELECT", Migrate: func(context.Context, *bun.DB) error { return nil },
	})
	check(err)
	fmt.Println([]*postgres.Database{store}, store.DB, []ports.Places{store})

	var service *app.Service
	service, err = app.NewService(app.ServiceConfig{RelayElsewhere: false},
		app.NewHandbookSync(broker, store, jsoncodec.DecodeHandbook, app.HandbookConfig{}),
		app.NewRelay(broker, store, app.RelayConfig{}),
	)
	check(err)
	check(service.Migrate(ctx))
	show(service.Reconfigure(ctx))
	mux.Handle("GET /", probes.New(service, probes.Config{}))
	fmt.Println(service.Started(), service.Ready(), service.WaitReady(ctx))
	return service.Run(ctx)
}

// WriteIn returns the write path in a host's transaction.
func WriteIn(database *postgres.Database, tx bun.Tx) ports.WritePath {
	return app.NewWritePath(database.Join(tx))
}
