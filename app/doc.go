// Package app is where to start with pinsync, which keeps a PostgreSQL replica and ClickHouse
// dimensions true to Kafka. The package's Example is a whole service.
//
// # Run it
//
// A [Service] migrates, runs and stops a host's streams and relay, and says whether they are ready:
//
//	service, err := app.NewService(app.ServiceConfig{}, handbook, relay, developers)
//	err = service.Migrate(ctx)
//	err = service.Run(ctx) // until ctx ends
//
// A [Stream] keeps one copy true to its topics. [NewHandbookSync] makes that of the replica, and
// [NewDeveloperIngest] and [NewDimensionIngest] those of dimensions. A [Relay] publishes the outbox.
// Constructors do no I/O, and the zero value of every config is the default.
//
// # Use the copies
//
// [NewWritePath] checks a project's references and publishes it, in the host's own transaction.
// [ports.Places] lists regions and cities for a form, and a [DeveloperReader] labels charts.
//
// # Operate it
//
// A stream can say how far it is ([Stream.Status]), prove and repair its copy ([Stream.Verify],
// [Stream.Rebuild]) and settle its dead letters ([Stream.Replay], [Stream.Discard]).
// [Stream.Preflight] says what a run would meet, and a [Sampler] checks a stream's topics before
// there is a store.
//
// # The other packages
//
//	adapters/wiring     provider sets, with which wire builds a Service from settings
//	adapters/kafka      the broker
//	adapters/postgres   the replica, the projects and the outbox
//	adapters/clickhouse the dimensions' tables
//	adapters/memory     all three, for tests with no server
//	adapters/jsoncodec  the events' format
//	adapters/probes     /healthz and /readyz
//	adapters/telemetry  metrics and spans
//	adapters/cli        the operator's commands, for a binary of your own
package app
