package clickhousecli

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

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

// DevelopersConfig describes the built-in dimension. The zero value works.
type DevelopersConfig struct {
	// Decode reads its events, and the config file may then not describe them. By default
	// they are read as that file says.
	Decode ports.DimensionDecoder[dimension.Developer]
	// Build is as in [Config]. To fill added columns, it gives the Decoder to app.NewDeveloperIngest.
	Build func(Deps[dimension.Developer]) *app.Stream[dimension.Developer]
}

type developerTable = clickhouse.Table[dimension.Developer]

// Developers returns the part with dim_developer and the stream named developer.
func Developers(cfg DevelopersConfig) cli.Part {
	return part.New(func(plan *part.Plan) error {
		reader, err := cfg.reader(plan.File)
		if err != nil {
			return err
		}
		return blueprint[dimension.Developer]{
			name: ports.StreamDeveloper, tableName: defaultTable(ports.StreamDeveloper), newTable: clickhouse.NewDevelopersIn,
			reader: reader, printer: developerPrinter,
		}.declare(plan)
	})
}

func (cfg DevelopersConfig) reader(file *configfile.File) (reader[dimension.Developer], error) {
	if cfg.Decode != nil {
		return Config[dimension.Developer]{Name: ports.StreamDeveloper, Decode: cfg.Decode, Build: cfg.Build}.reader(file)
	}
	if err := file.RefuseColumns(ports.StreamDeveloper); err != nil {
		return reader[dimension.Developer]{}, err
	}
	section := configfile.DimensionKey(ports.StreamDeveloper)
	codec, err := jsoncodec.NewDeveloperCodec(file.FormatOf(section), file.DimensionMappings[ports.StreamDeveloper])
	if err != nil {
		return reader[dimension.Developer]{}, file.Locate(section, err)
	}
	r := reader[dimension.Developer]{
		decode: codec.Decode, decoder: codec.Decoder, format: codec.Definition(), sampler: newDeveloperSampler, stream: injectDevelopers,
		codec: func(ctx context.Context, table *developerTable) (*jsoncodec.DimensionCodec[dimension.Developer], error) {
			schema, err := schemaIfAny(ctx, table)
			if err != nil {
				return nil, err
			}
			return codec.Codec(schema)
		},
	}
	if cfg.Build != nil {
		r.stream = cfg.Build
	}
	return r, nil
}

func newDeveloperSampler(d Deps[dimension.Developer]) *app.Sampler {
	if d.Table == nil {
		return newSampler(d)
	}
	return app.NewDeveloperSampler(d.Broker, d.Table, d.Decoder, d.Stream)
}

// schemaIfAny returns nil if there is no server or no table, since topics needs neither for developers.
func schemaIfAny(ctx context.Context, table *developerTable) (schema *dimension.Schema, err error) {
	if table != nil {
		schema, err = table.Schema(ctx)
	}
	if errors.Is(err, ports.ErrNotMigrated) {
		err = nil
	}
	return schema, err
}

func developerPrinter(ctx context.Context, table *developerTable) (printer[dimension.Developer], error) {
	p := printer[dimension.Developer]{
		header: []any{"ID", "NAME", "LEGAL NAME", "STATUS", "LOGO"}, entry: withAdded(labelEntry), stored: withAdded(storedEntry),
	}
	schema, err := schemaIfAny(ctx, table)
	if schema != nil {
		p.header = append(p.header, headerOf(cellNames(schema, 0))...)
	}
	return p, err
}

// withAdded puts a developer's added columns after what entryOfOwn shows.
func withAdded(entryOfOwn func(dimension.Developer) (part.Entry, error)) func(dimension.Developer) (part.Entry, error) {
	return func(d dimension.Developer) (part.Entry, error) {
		entry, err := entryOfOwn(d)
		if err != nil || d.Added == nil {
			return entry, err
		}
		added, err := entryOf(cellNames(d.Added.Schema, d.Added.Omitted), cellValues(d.Added.Schema, *d.Added))
		if err != nil || len(added.Cells) == 0 {
			return entry, err
		}
		entry.JSON = slices.Concat(bytes.TrimSuffix(entry.JSON, []byte("}")), []byte(","), bytes.TrimPrefix(added.JSON, []byte("{")))
		entry.Cells = append(entry.Cells, added.Cells...)
		return entry, nil
	}
}

// storedJSON is a developer under the names of its columns.
type storedJSON struct {
	ID            uuid.UUID `json:"DeveloperId"`
	Name          string
	LegalName     *string
	Status        dimension.Status
	LogoFileID    *uuid.UUID `json:"LogoFileId"`
	SourceVersion int64
	UpsertedAt    time.Time
	Added         *dimension.Record `json:"-"`
}

func storedEntry(d dimension.Developer) (part.Entry, error) { return part.NewEntry(storedJSON(d)) }

type labelJSON struct {
	ID         uuid.UUID  `json:"Id"`
	Name       string     `json:"Name"`
	LegalName  *string    `json:"LegalName"`
	Status     string     `json:"Status"`
	LogoFileID *uuid.UUID `json:"LogoFileId"`
}

func labelEntry(d dimension.Developer) (part.Entry, error) {
	l := d.Label()
	return part.NewEntry(labelJSON{d.ID, l.Name, l.LegalName, string(l.Status), l.LogoFileID},
		d.ID, l.Name, part.OrDash(l.LegalName), l.Status, part.OrDash(l.LogoFileID))
}
