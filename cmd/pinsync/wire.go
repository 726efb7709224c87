//go:build wireinject

package main

import (
	"github.com/google/wire"

	"github.com/pin-chessboard/pinsync/adapters/cli/clickhousecli"
	"github.com/pin-chessboard/pinsync/adapters/cli/postgrescli"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/ports"
)

// injectReplica builds the handbook stream and the relay on one store.
func injectReplica(postgrescli.Deps) postgrescli.UseCases {
	panic(wire.Build(
		wire.FieldsOf(new(postgrescli.Deps), "Broker", "DB", "Store", "Projects", "Decode", "Handbook", "Relay"),
		postgres.NewStore,
		wire.Bind(new(ports.ReplicaStore), new(*postgres.Store)),
		wire.Bind(new(ports.Outbox), new(*postgres.Store)),
		wire.Bind(new(ports.Publisher), new(ports.Broker)),
		app.NewHandbookSync,
		app.NewRelay,
		wire.Struct(new(postgrescli.UseCases), "*"),
	))
}

// injectDevelopers builds the developer stream.
func injectDevelopers(clickhousecli.Deps[dimension.Developer]) *app.Stream[dimension.Developer] {
	panic(wire.Build(
		wire.FieldsOf(new(clickhousecli.Deps[dimension.Developer]), "Broker", "Table", "Decoder", "Stream"),
		wire.Bind(new(ports.DimensionStore[dimension.Developer]), new(*clickhouse.Table[dimension.Developer])),
		app.NewDeveloperIngest,
	))
}
