package clickhousecli

import (
	"context"
	"fmt"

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

// Dimension returns the part with a dimension's table, stream and settings.
func Dimension[R dimension.Row](cfg Config[R]) cli.Part {
	columns := columnsOf[R]()
	return part.New(func(plan *part.Plan) error {
		reader, err := cfg.reader(plan.File)
		if err != nil {
			return err
		}
		newTable := func(db *clickhouse.DB, name string) (*clickhouse.Table[R], error) {
			spec := cfg.Table
			spec.Name = name
			return clickhouse.NewTable[R](db, spec)
		}
		return blueprint[R]{
			name: cfg.Name, tableName: cfg.Table.Name, newTable: newTable, sharesTopic: true, reader: reader,
			printer: fixed[R](printer[R]{header: columns.header(), entry: columns.entry, stored: columns.entry}),
		}.declare(plan)
	})
}

// reader returns one that reads events as the file says, unless the host has its own decoder.
func (cfg Config[R]) reader(file *configfile.File) (reader[R], error) {
	if err := checkName(cfg.Name); err != nil {
		return reader[R]{}, fmt.Errorf("dimension %q: %w", cfg.Name, err)
	}
	if (cfg.Read == nil) == (cfg.Decode == nil) {
		return reader[R]{}, fmt.Errorf("dimension %s: set either Read or Decode", cfg.Name)
	}
	if err := file.RefuseColumns(cfg.Name); err != nil {
		return reader[R]{}, err
	}
	r := reader[R]{decode: cfg.Decode, decoder: forAnyTable(cfg.Decode), sampler: newSampler[R], stream: newStream[R]}
	if cfg.Build != nil {
		r.stream = cfg.Build
	}
	section := configfile.DimensionKey(cfg.Name)
	if cfg.Decode != nil {
		return r, file.RefuseCodecKeys(section)
	}
	codec, err := jsoncodec.NewDimensionCodec(cfg.Read, file.FormatOf(section), file.DimensionMappings[cfg.Name])
	if err != nil {
		return reader[R]{}, file.Locate(section, err)
	}
	r.decode = codec.Decode
	r.decoder = forAnyTable(codec.Decode)
	r.format = codec.Definition()
	r.codec = fixed[R](codec)
	return r, nil
}

func forAnyTable[R dimension.Row](decode ports.DimensionDecoder[R]) ports.TableDecoder[R] {
	return func(*dimension.Schema) (ports.DimensionDecoder[R], error) { return decode, nil }
}

func newSampler[R dimension.Row](d Deps[R]) *app.Sampler {
	return app.NewDimensionSampler(d.Name, d.Broker, d.Decode, d.Stream)
}

func newStream[R dimension.Row](d Deps[R]) *app.Stream[R] {
	return app.NewDimensionIngest(d.Name, d.Broker, d.Table, d.Decode, d.Stream)
}

// fixed gives value for any table, and for none: a struct needs no table to name its fields.
func fixed[R dimension.Row, T any](value T) func(context.Context, *clickhouse.Table[R]) (T, error) {
	return func(context.Context, *clickhouse.Table[R]) (T, error) { return value, nil }
}
