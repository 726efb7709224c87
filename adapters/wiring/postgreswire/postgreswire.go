// Package postgreswire has wire's provider sets for PostgreSQL.
package postgreswire

import (
	"github.com/google/wire"

	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/ports"
)

// Set makes the *bun.DB and the *postgres.Database from postgres.Settings. Its clean-up closes the pool.
var Set = wire.NewSet(postgres.ProvideDB, OnPool)

// OnPool is [Set] for a host that provides the *bun.DB.
var OnPool = wire.NewSet(
	postgres.NewDatabase,
	wire.Bind(new(ports.ReplicaStore), new(*postgres.Database)),
	wire.Bind(new(ports.Outbox), new(*postgres.Database)),
	wire.Bind(new(ports.Places), new(*postgres.Database)),
)

// Store makes the bare *postgres.Store from a *bun.DB, a postgres.ProjectFactory and a
// postgres.Config. Its migration covers only the replica and the outbox.
var Store = wire.NewSet(
	postgres.NewStore,
	wire.Bind(new(ports.ReplicaStore), new(*postgres.Store)),
	wire.Bind(new(ports.Outbox), new(*postgres.Store)),
	wire.Bind(new(ports.Places), new(*postgres.Store)),
)
