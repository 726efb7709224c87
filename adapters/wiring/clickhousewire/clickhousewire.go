// Package clickhousewire has wire's provider sets for ClickHouse.
package clickhousewire

import (
	"github.com/google/wire"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/ports"
)

// Set makes the *clickhouse.DB from clickhouse.Settings. Its clean-up closes it.
var Set = wire.NewSet(clickhouse.ProvideDB)

// Developers makes the table dim_developer in that database.
var Developers = wire.NewSet(
	clickhouse.NewDevelopers,
	wire.Bind(new(ports.DimensionStore[dimension.Developer]), new(*clickhouse.Table[dimension.Developer])),
)
