//go:build wireinject

package release

import (
	"github.com/google/wire"
	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/adapters/kafka"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/adapters/wiring"
	"github.com/pin-chessboard/pinsync/adapters/wiring/clickhousewire"
	"github.com/pin-chessboard/pinsync/adapters/wiring/kafkawire"
	"github.com/pin-chessboard/pinsync/adapters/wiring/memorywire"
	"github.com/pin-chessboard/pinsync/adapters/wiring/postgreswire"
	"github.com/pin-chessboard/pinsync/app"
)

// InjectReplica has no dimension.
func InjectReplica(wiring.Settings, kafka.Config, postgres.Settings) (*app.Service, func(), error) {
	panic(wire.Build(wiring.Service, kafkawire.Set, postgreswire.Set, wire.Value(wiring.Dimensions{})))
}

// InjectOnPool has the host's pool, and the developers.
func InjectOnPool(wiring.Settings, kafka.Config, *bun.DB, postgres.Settings, clickhouse.Settings) (*app.Service, func(), error) {
	panic(wire.Build(
		wiring.Service, wiring.Developers, onlyDevelopers,
		kafkawire.Set, postgreswire.OnPool, clickhousewire.Set, clickhousewire.Developers,
	))
}

// InjectInMemory has no server.
func InjectInMemory(wiring.Settings, memorywire.Projects) (*app.Service, error) {
	panic(wire.Build(wiring.Service, wiring.Developers, onlyDevelopers, memorywire.Set, memorywire.Developers))
}
