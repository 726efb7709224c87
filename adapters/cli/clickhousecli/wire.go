//go:build wireinject

package clickhousecli

import (
	"github.com/google/wire"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/adapters/wiring"
	"github.com/pin-chessboard/pinsync/adapters/wiring/clickhousewire"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/ports"
)

func injectDB(clickhouse.Settings) (*clickhouse.DB, func(), error) {
	panic(wire.Build(clickhousewire.Set))
}

func injectDevelopers(Deps[dimension.Developer]) *app.Stream[dimension.Developer] {
	panic(wire.Build(
		wiring.DeveloperStream,
		wire.FieldsOf(new(Deps[dimension.Developer]), "Broker", "Table", "Decoder", "Stream"),
		wire.Bind(new(ports.DimensionStore[dimension.Developer]), new(*clickhouse.Table[dimension.Developer])),
	))
}
