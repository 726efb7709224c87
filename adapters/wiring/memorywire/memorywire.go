// Package memorywire has wire's provider sets for a test with no server.
package memorywire

import (
	"github.com/google/wire"

	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/ports"
)

// Set takes the place of kafkawire.Set and postgreswire.Set. It makes a *memory.Broker and a
// *memory.Store, and needs the [Projects].
var Set = wire.NewSet(
	NewBroker,
	wire.Bind(new(ports.Broker), new(*memory.Broker)),
	wire.Bind(new(ports.Publisher), new(*memory.Broker)),
	NewStore,
	wire.Bind(new(ports.ReplicaStore), new(*memory.Store)),
	wire.Bind(new(ports.Outbox), new(*memory.Store)),
	wire.Bind(new(ports.Places), new(*memory.Store)),
)

// Developers takes the place of clickhousewire.Developers.
var Developers = wire.NewSet(
	NewDevelopers,
	wire.Bind(new(ports.DimensionStore[dimension.Developer]), new(*memory.Dimension[dimension.Developer])),
)

// Projects is the In of a memory.MappedProjects or of the built-in table, or nil for no project table.
type Projects func(*memory.Tx) ports.ProjectStore

// NewBroker is a provider of [Set]. Its broker has every topic that a test or a stream names.
func NewBroker() *memory.Broker {
	broker := memory.NewBroker()
	broker.CreateTopicsOnUse()
	return broker
}

// NewStore is a provider of [Set].
func NewStore(projects Projects) *memory.Store { return memory.NewStore(projects) }

// NewDevelopers is the provider of [Developers].
func NewDevelopers() *memory.Dimension[dimension.Developer] {
	return memory.NewDimension[dimension.Developer]()
}
