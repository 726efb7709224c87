// Package postgrescli gives a [cli.Program] what lives in PostgreSQL: the handbook
// replica, the projects and the outbox.
package postgrescli

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/adapters/cli"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/configfile"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/setting"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/ports"
)

// Config describes a host's replica. The zero value is a replica with no projects.
type Config struct {
	// Decode reads the handbook's events, and the config file may then not describe them.
	// By default they are read as that file says. The store records it as this program's Go code.
	Decode ports.HandbookDecoder

	// ProjectSpec describes the host's own project table, which get can read.
	ProjectSpec *postgres.ProjectSpec
	// Projects is a project store that the host has written instead.
	Projects postgres.ProjectFactory
	// EncodeProject chooses the built-in project table instead, and writes its
	// events. That table is migrated with the replica, and get can read it. The
	// config file may replace it.
	EncodeProject ports.ProjectEncoder

	// MigrationSQL creates the host's own tables. Every migrate runs it, in one
	// transaction after the replica's migrations, so it must be safe to repeat.
	MigrationSQL string
	// Migrate, if set, runs in place of MigrationSQL, which is then only printed.
	Migrate func(context.Context, *bun.DB) error

	// Build is for a host that builds the use cases itself: with wire, to wrap a
	// dependency, or on postgres.NewSQLStore or NewPgxStore. It must do no I/O.
	Build func(Deps) UseCases
}

// Deps is what the use cases are built from, as the settings describe it.
type Deps struct {
	// Broker must not be called while building: migrate and get open none.
	Broker   ports.Broker
	DB       *bun.DB
	Store    postgres.Config
	Projects postgres.ProjectFactory
	Decode   ports.HandbookDecoder
	Handbook app.HandbookConfig
	Relay    app.RelayConfig
}

// UseCases should share one store, so that a rename wakes the relay at once.
type UseCases struct {
	Handbook *app.Stream[handbook.Record]
	Relay    *app.Relay
}

// Replica returns the part with the handbook stream, the outbox, and the
// --postgres-*, --handbook-* and --outbox-* settings.
func Replica(cfg Config) cli.Part {
	if cfg.Build == nil {
		cfg.Build = injectUseCases
	}
	return part.New(func(plan *part.Plan) error {
		r := &replica{cfg: cfg, postgres: newPostgresSettings(), handbook: newHandbookSettings(plan.File.Handbook), outbox: newOutboxSettings(plan.File.Outbox)}
		if err := r.chooseProjects(plan); err != nil {
			return err
		}
		if err := r.chooseCodecs(plan.File); err != nil {
			return err
		}
		r.declare(plan)
		return nil
	})
}

// replica is the state of the part during one command.
type replica struct {
	cfg      Config
	postgres postgresSettings
	handbook handbookSettings
	outbox   outboxSettings

	// Set by chooseCodecs. Either may be nil.
	codec    *jsoncodec.HandbookCodec
	envelope ports.Envelope

	// Set by open.
	dsn      string
	database *postgres.Database

	built *UseCases
}

func (r *replica) declare(plan *part.Plan) {
	store := &part.Store{
		Flags: r.postgres.flags(), Database: &r.postgres.Database, Open: r.open, Address: r.address, Migrations: []part.Migration{r.migration()},
		Definitions: func(ctx context.Context) (definition.Records, error) { return r.database.Definitions(ctx) },
	}
	plan.Stores = append(plan.Stores, store)
	plan.Kinds = append(plan.Kinds, r.kinds()...)
	plan.Streams = append(plan.Streams, &part.Stream{
		Name: ports.StreamHandbook, Store: store, Flags: r.handbook.flags(), Group: &r.handbook.Group, Topics: r.handbook.topics(),
		Section: configfile.HandbookKey, OwnDecoder: r.codec == nil, Describe: r.describe,
		Sampler: func(env part.Env) *app.Sampler {
			return app.NewHandbookSampler(env.Broker, r.cfg.Decode, r.handbook.config(env))
		},
		Build: func(env part.Env) part.Operations { return r.useCases(env).Handbook },
	})
	plan.Outbox = &part.Outbox{
		Store: store, Flags: r.outbox.flags(), Topic: part.Topic{Flag: "outbox-topic", Name: &r.outbox.Topic, Shared: true},
		Build: func(env part.Env) *app.Relay { return r.useCases(env).Relay }, Example: r.exampleEvent,
	}
}

func (r *replica) open(dsn string) (func(), error) {
	r.dsn = dsn
	database, cleanup, err := injectDatabase(r.settings())
	if err != nil { // chooseProjects has checked the other settings.
		return nil, setting.Bad("postgres-dsn", "%w", err)
	}
	r.database = database
	return cleanup, nil
}

func (r *replica) settings() postgres.Settings {
	return postgres.Settings{
		DSN: r.dsn, Config: r.postgres.config(),
		ProjectSpec: r.cfg.ProjectSpec, Projects: r.cfg.Projects, EncodeProject: r.cfg.EncodeProject,
		MigrationSQL: r.cfg.MigrationSQL, Migrate: r.cfg.Migrate,
	}
}

func (r *replica) migration() part.Migration {
	return part.Migration{
		Subject:      func() string { return "schema " + r.postgres.Schema },
		SQL:          func() string { return r.database.MigrationSQL() },
		Run:          func(ctx context.Context, _ bool) error { return r.database.Migrate(ctx) },
		Pending:      func(ctx context.Context, _ bool) ([]string, error) { return r.database.Pending(ctx) },
		RunsHostCode: r.cfg.Migrate != nil || r.cfg.MigrationSQL != "",
		Warnings:     func(ctx context.Context) ([]ports.Warning, error) { return r.database.Warnings(ctx) },
	}
}

// address names the first of the DSN's hosts, its database and the schema.
func (r *replica) address() string {
	server, err := pgconn.ParseConfig(r.dsn)
	if err != nil { // A file that the DSN names has gone since open.
		return "an unknown address"
	}
	return fmt.Sprintf("%s/%s (schema %s)", net.JoinHostPort(server.Host, strconv.Itoa(int(server.Port))), cmp.Or(server.Database, server.User), r.postgres.Schema)
}

func (r *replica) useCases(env part.Env) *UseCases {
	if r.built != nil {
		return r.built
	}
	cfg := r.handbook.config(env)
	if r.codec != nil {
		cfg.Format = r.codec.Definition()
	}
	r.built = new(r.cfg.Build(Deps{
		Broker: env.Broker, DB: r.database.DB, Store: r.postgres.config(), Projects: r.database.Projects, Decode: r.cfg.Decode,
		Handbook: cfg, Relay: r.outbox.config(env, r.envelope),
	}))
	if r.built.Relay != nil {
		r.built.Relay.Follow(r.built.Handbook)
	}
	return r.built
}

// chooseCodecs takes the outbox's envelope from the file, and the decoder too unless the host has its own.
func (r *replica) chooseCodecs(file *configfile.File) error {
	r.envelope = file.Envelope
	if r.cfg.Decode != nil {
		return file.RefuseCodecKeys(configfile.HandbookKey)
	}
	codec, err := jsoncodec.NewHandbookCodec(file.FormatOf(configfile.HandbookKey), file.HandbookMappings)
	if err != nil {
		return file.Locate(configfile.HandbookKey, err)
	}
	r.codec = codec
	r.cfg.Decode = codec.Decode
	return nil
}

func (r *replica) describe(_ context.Context, sample app.TopicSample) (part.Description, error) {
	h := &r.handbook
	kind := map[string]handbook.Kind{
		h.CountriesTopic: handbook.Country, h.RegionsTopic: handbook.Region, h.CitiesTopic: handbook.City, h.CurrenciesTopic: handbook.Currency,
	}[sample.Topic]
	d := part.Description{Kind: kind.String()}
	if r.codec != nil {
		d.Inspection = r.codec.Inspect(kind, sample.Messages)
	}
	if sample.Sound == nil {
		return d, nil
	}
	record, _, err := r.cfg.Decode(kind, *sample.Sound)
	if err != nil {
		return d, err
	}
	record.Kind = kind
	entry, err := recordEntry(record)
	d.Stored = entry.JSON
	return d, err
}
