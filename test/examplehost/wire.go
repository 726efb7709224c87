//go:build wireinject

package main

import (
	"github.com/google/wire"

	"github.com/pin-chessboard/pinsync/adapters/wiring"
	"github.com/pin-chessboard/pinsync/adapters/wiring/clickhousewire"
	"github.com/pin-chessboard/pinsync/adapters/wiring/kafkawire"
	"github.com/pin-chessboard/pinsync/adapters/wiring/memorywire"
	"github.com/pin-chessboard/pinsync/adapters/wiring/postgreswire"
)

var (
	hostSet   = wire.NewSet(wiring.Service, newDimensions, wire.Struct(new(API), "*"), wire.Struct(new(Host), "*"), settings)
	settings  = wire.NewSet(wire.FieldsOf(new(Settings), "Streams", "DimProject", "Kafka", "Postgres", "ClickHouse"))
	onServers = wire.NewSet(kafkawire.Set, postgreswire.Set, clickhousewire.Set, newPostgresStorage, newDimProject)
	inMemory  = wire.NewSet(memorywire.Set, newMemoryTable, memoryProjects, newMemoryStorage, newMemoryDimProject)
)

func newHost(Settings) (*Host, func(), error) {
	panic(wire.Build(hostSet, onServers))
}

func newMemoryHost(Settings) (*MemoryHost, error) {
	panic(wire.Build(hostSet, inMemory, wire.Struct(new(MemoryHost), "*")))
}
