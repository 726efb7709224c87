// Package clickhousecli gives a [cli.Program] its dimensions. They share the one
// database that the --clickhouse-* settings name.
package clickhousecli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/cli/internal/configfile"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/ports"
)

// Deps is what a dimension's stream is built from, as the settings describe it.
type Deps[R dimension.Row] struct {
	Name string
	// Broker must not be called while building: migrate and get open none.
	Broker ports.Broker
	Table  *clickhouse.Table[R]
	Decode ports.DimensionDecoder[R]
	// Decoder is Decode, but also reads the columns that were added to the developers' table.
	Decoder ports.TableDecoder[R]
	Stream  app.DimensionConfig
}

// blueprint is a dimension of any origin: built in, a host's struct, or declared.
type blueprint[R dimension.Row] struct {
	name string
	// tableName is the default, which the config file may replace.
	tableName string
	newTable  func(db *clickhouse.DB, name string) (*clickhouse.Table[R], error)
	// sharesTopic lets it read a topic that another dimension reads, or that the outbox writes.
	sharesTopic bool

	reader  reader[R]
	printer func(context.Context, *clickhouse.Table[R]) (printer[R], error)
}

// reader is how a dimension's events become rows.
type reader[R dimension.Row] struct {
	// needsTable says that the table's columns name the fields.
	needsTable bool
	// decode and decoder are set unless needsTable is.
	decode  ports.DimensionDecoder[R]
	decoder ports.TableDecoder[R]
	// format is the codec's definition, or nil.
	format definition.Definition
	// codec is nil if the host has a decoder of its own.
	codec   func(context.Context, *clickhouse.Table[R]) (*jsoncodec.DimensionCodec[R], error)
	sampler func(Deps[R]) *app.Sampler
	stream  func(Deps[R]) *app.Stream[R]
}

// printer is how a dimension's rows are shown.
type printer[R dimension.Row] struct {
	header []any
	// entry is for the command get, and stored is for topics.
	entry, stored func(R) (part.Entry, error)
}

func defaultTable(dimension string) string { return "dim_" + dimension }

var dimensionName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]*$`)

func checkName(name string) error {
	if !dimensionName.MatchString(name) {
		return errors.New("its name must be a letter followed by letters, digits, _ or -")
	}
	return nil
}

// instance is a dimension during one command.
type instance[R dimension.Row] struct {
	blueprint[R]
	settings *streamSettings
	table    *clickhouse.Table[R] // nil until the server is opened
}

// declare adds the dimension's table, stream and settings to plan.
func (d blueprint[R]) declare(plan *part.Plan) error {
	section := configfile.DimensionKey(d.name)
	fromFile, listed := plan.File.Dimensions[d.name]
	d.tableName = cmp.Or(fromFile.Table, d.tableName)
	srv := serverOf(plan)
	if other, taken := srv.tables[d.tableName]; taken && other != d.name && listed {
		return plan.File.Errorf(section, "the table %s is that of the dimension %s", d.tableName, other)
	}
	srv.tables[d.tableName] = d.name

	in := &instance[R]{blueprint: d, settings: newStreamSettings(d.name, fromFile)}
	srv.onOpen = append(srv.onOpen, in.open)
	srv.store.Migrations = append(srv.store.Migrations, in.migration())
	plan.Streams = append(plan.Streams, &part.Stream{
		Name: d.name, Store: srv.store, Section: section,
		Flags: in.settings.flags(), Group: &in.settings.Group, Topics: in.settings.topics(d.sharesTopic),
		OwnDecoder: d.reader.codec == nil, SamplesStore: d.reader.needsTable, Describe: in.describe,
		Rows:    &part.Kind{Name: d.name, Stream: d.name, Read: in.read},
		Sampler: func(env part.Env) *app.Sampler { return d.reader.sampler(in.deps(env)) },
		Build:   func(env part.Env) part.Operations { return d.reader.stream(in.deps(env)) },
	})
	return nil
}

func (in *instance[R]) open(db *clickhouse.DB) error {
	table, err := in.newTable(db, in.tableName)
	in.table = table
	return err
}

func (in *instance[R]) deps(env part.Env) Deps[R] {
	cfg := in.settings.config(env)
	cfg.Format = in.reader.format
	return Deps[R]{Name: in.name, Broker: env.Broker, Table: in.table, Decode: in.reader.decode, Decoder: in.reader.decoder, Stream: cfg}
}

func (in *instance[R]) migration() part.Migration {
	return part.Migration{
		Subject:  func() string { return in.tableName },
		SQL:      func() string { return in.table.MigrationSQL() },
		Run:      in.migrate,
		Pending:  in.pending,
		Warnings: func(ctx context.Context) ([]ports.Warning, error) { return in.table.Warnings(ctx) },
	}
}

func (in *instance[R]) migrate(ctx context.Context, adopt bool) error {
	if adopt {
		return in.table.Adopt(ctx)
	}
	return markAdoptable(in.table.Migrate(ctx))
}

func (in *instance[R]) pending(ctx context.Context, adopt bool) ([]string, error) {
	if adopt {
		return in.table.PendingAdoption(ctx)
	}
	steps, err := in.table.Pending(ctx)
	return steps, markAdoptable(err)
}

func markAdoptable(err error) error {
	if errors.Is(err, clickhouse.ErrForeignTable) {
		return fmt.Errorf("%w; %w", err, part.ErrAdoptable)
	}
	return err
}

func (in *instance[R]) read(ctx context.Context, ids []string) (part.Listing, error) {
	p, err := in.printer(ctx, in.table)
	if err != nil {
		return part.Listing{}, err
	}
	lookup := part.Lookup[dimension.Key, R]{Name: in.name, Header: p.header, Parse: uuid.Parse, Find: in.table.Latest, ID: R.Key, Entry: p.entry}
	return lookup.Read(ctx, ids)
}

func (in *instance[R]) describe(ctx context.Context, sample app.TopicSample) (part.Description, error) {
	var description part.Description
	decode := in.reader.decode
	if in.reader.codec != nil {
		codec, err := in.reader.codec(ctx, in.table)
		if err != nil {
			return description, err
		}
		description.Inspection = codec.Inspect(in.name, sample.Messages)
		decode = codec.Decode
	}
	if sample.Sound == nil {
		return description, nil
	}
	row, _, err := decode(*sample.Sound)
	if err != nil {
		return description, err
	}
	description.Stored, err = in.asStored(ctx, row)
	return description, err
}

func (in *instance[R]) asStored(ctx context.Context, row R) (jsontext.Value, error) {
	p, err := in.printer(ctx, in.table)
	if err != nil {
		return nil, err
	}
	entry, err := p.stored(row)
	return entry.JSON, err
}
