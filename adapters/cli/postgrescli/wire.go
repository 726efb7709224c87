//go:build wireinject

package postgrescli

import (
	"github.com/google/wire"

	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/adapters/wiring"
	"github.com/pin-chessboard/pinsync/adapters/wiring/postgreswire"
	"github.com/pin-chessboard/pinsync/ports"
)

func injectDatabase(postgres.Settings) (*postgres.Database, func(), error) {
	panic(wire.Build(postgreswire.Set))
}

// injectUseCases builds the handbook's stream and the relay on one store.
func injectUseCases(Deps) UseCases {
	panic(wire.Build(
		wiring.Replica,
		postgreswire.Store,
		wire.FieldsOf(new(Deps), "Broker", "DB", "Store", "Projects", "Decode", "Handbook", "Relay"),
		wire.Bind(new(ports.Publisher), new(ports.Broker)),
		wire.Struct(new(UseCases), "*"),
	))
}
