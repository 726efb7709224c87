// Package clickhousecli gives a [cli.Program] its dimensions. They share the one
// database that the --clickhouse-* settings name.
package clickhousecli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/cli"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/configfile"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/ports"
)

// Config describes a host's dimension, whose rows are of type R.
type Config[R dimension.Row] struct {
	// Name is the stream's, in commands, metrics and the default topics. The name
	// layout_group gives --layout-group-topic and PINSYNC_LAYOUT_GROUP_TOPIC.
	Name  string
	Table clickhouse.TableSpec
	// Read makes a row of an event, in whatever format the config file describes.
	Read jsoncodec.RowReader[R]
	// Decode takes the place of Read, for events that are not JSON. The config file does not apply to it.
	Decode ports.DimensionDecoder[R]

	// Build is for a host that builds the stream itself, with wire or to wrap a
	// dependency. It must do no I/O.
	Build func(Deps[R]) *app.Stream[R]
}

// Deps is what a dimension's stream is built from, as the settings describe it.
type Deps[R dimension.Row] struct {
	Name   string
	Broker ports.Broker
	Table  *clickhouse.Table[R]
	Decode ports.DimensionDecoder[R]
	Stream app.DimensionConfig
}

// Dimension returns the part with a dimension's table, stream and settings.
func Dimension[R dimension.Row](cfg Config[R]) cli.Part {
	columns := columnsOf[R]()
	return definition[R]{
		Config: cfg, sharesTopic: true, header: columns.header(), entry: columns.entry, stored: columns.entry,
		newTable: clickhouse.NewTable[R],
	}.part()
}

// definition is a Config with what sets the built-in dimension apart from a host's.
type definition[R dimension.Row] struct {
	Config[R]
	newTable    func(*clickhouse.DB, clickhouse.TableSpec) (*clickhouse.Table[R], error)
	sharesTopic bool
	header      []any
	// entry prints a row for the command get, and stored prints one for topics.
	entry, stored func(R) (part.Entry, error)
	codec         *jsoncodec.DimensionCodec[R] // set by withDecoder, unless the host has a Decode
}

var dimensionName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]*$`)

func checkName(name string) error {
	if !dimensionName.MatchString(name) {
		return errors.New("its name must be a letter followed by letters, digits, _ or -")
	}
	return nil
}

func (d definition[R]) part() cli.Part {
	if d.Build == nil {
		d.Build = func(deps Deps[R]) *app.Stream[R] {
			return app.NewDimensionIngest(deps.Name, deps.Broker, deps.Table, deps.Decode, deps.Stream)
		}
	}
	return part.New(func(plan *part.Plan) error {
		if err := checkName(d.Name); err != nil {
			return fmt.Errorf("dimension %q: %w", d.Name, err)
		}
		if (d.Read == nil) == (d.Decode == nil) {
			return fmt.Errorf("dimension %s: set either Read or Decode", d.Name)
		}
		ready, err := d.withDecoder(plan.File)
		if err != nil {
			return err
		}
		_, _, err = ready.declare(plan)
		return err
	})
}

func (d definition[R]) declare(plan *part.Plan) (*part.Stream, *streamSettings, error) {
	names, listed := plan.File.Dimensions[d.Name]
	d.Table.Name = cmp.Or(names.Table, d.Table.Name)
	var table *clickhouse.Table[R] // set when the server is opened
	srv := serverOf(plan)
	if other, taken := srv.tables[d.Table.Name]; taken && other != d.Name && listed {
		return nil, nil, plan.File.Errorf(configfile.DimensionKey(d.Name), "the table %s is that of the dimension %s", d.Table.Name, other)
	}
	srv.tables[d.Table.Name] = d.Name
	srv.onOpen = append(srv.onOpen, func(db *clickhouse.DB) (err error) {
		table, err = d.newTable(db, d.Table)
		return err
	})
	srv.store.Migrations = append(srv.store.Migrations, part.Migration{
		Subject: func() string { return d.Table.Name },
		SQL:     func() string { return table.MigrationSQL() },
		Run:     func(ctx context.Context) error { return table.Migrate(ctx) },
		Adopt:   func(ctx context.Context) error { return table.Adopt(ctx) },
		Warning: func(ctx context.Context) (string, error) { return table.ReplicationWarning(ctx) },
	})

	rows := part.Lookup[dimension.Key, R]{
		Parse: uuid.Parse, ID: R.Key, Entry: d.entry,
		Find: func(ctx context.Context, keys ...dimension.Key) ([]R, error) { return table.Latest(ctx, keys...) },
	}.Kind(d.Name, srv.store, d.header...)

	s := &streamSettings{name: d.Name, fromFile: names}
	stream := &part.Stream{
		Name: d.Name, Store: srv.store, Flags: s.flags(), Group: &s.Group, Topics: s.topics(d.sharesTopic), Rows: &rows,
		Section: configfile.DimensionKey(d.Name), OwnDecoder: d.codec == nil, Describe: d.describe,
		Sampler: func(env part.Env) *app.Sampler {
			return app.NewDimensionSampler(d.Name, env.Broker, d.Decode, s.config(env))
		},
		Build: func(env part.Env) part.Operations {
			return d.Build(Deps[R]{Name: d.Name, Broker: env.Broker, Table: table, Decode: d.Decode, Stream: s.config(env)})
		},
	}
	plan.Streams = append(plan.Streams, stream)
	return stream, s, nil
}
