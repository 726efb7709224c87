package clickhousecli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/cli"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/configfile"
	"github.com/pin-chessboard/pinsync/adapters/cli/internal/part"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

// DeclaredConfig describes a dimension whose columns are those of its table.
type DeclaredConfig struct {
	// Name is as in [Config].
	Name string
	// Table defaults to dim_ and the name.
	Table string
	// Codec reads the events. A config file's format replaces its Format, and the file's fields
	// or enums replace its Mapping.
	Codec jsoncodec.Declared
}

// Declared returns the part with the stream and settings of a declared dimension.
func Declared(cfg DeclaredConfig) cli.Part {
	return part.New(func(plan *part.Plan) error { return (&declared{DeclaredConfig: cfg}).declare(plan) })
}

// Listed returns the part that declares each dimension in the config file, except those
// that an earlier part has added.
func Listed() cli.Part {
	return part.New(func(plan *part.Plan) error {
		for _, name := range plan.File.DimensionNames() {
			section := configfile.DimensionKey(name)
			if slices.ContainsFunc(plan.Streams, func(st *part.Stream) bool { return slices.Equal(st.Section, section) }) {
				continue
			}
			if err := (&declared{DeclaredConfig: DeclaredConfig{Name: name}}).declare(plan); err != nil {
				return err
			}
		}
		return nil
	})
}

// declared is a declared dimension in one run of a command.
type declared struct {
	DeclaredConfig
	table *clickhouse.Table[dimension.Record] // set when the server is opened
}

func (d *declared) declare(plan *part.Plan) error {
	section := configfile.DimensionKey(d.Name)
	if err := checkName(d.Name); err != nil {
		return plan.File.Locate(section, err)
	}
	if plan.File.SetsFormat(section) {
		d.Codec.Format = plan.File.FormatOf(section)
	}
	if mapping := plan.File.DimensionMappings[d.Name]; len(mapping.Fields)+len(mapping.Enums) > 0 {
		d.Codec.Mapping = mapping
	}
	if err := d.Codec.Check(); err != nil {
		return plan.File.Locate(section, err)
	}

	stream, settings, err := definition[dimension.Record]{
		Config:      Config[dimension.Record]{Name: d.Name, Table: clickhouse.TableSpec{Name: cmp.Or(d.Table, "dim_"+d.Name)}},
		sharesTopic: true, header: []any{"ID"}, entry: d.entry, newTable: d.open,
	}.declare(plan)
	if err != nil {
		return err
	}
	stream.SamplesStore, stream.OwnDecoder, stream.Describe = true, false, d.describe
	stream.Sampler = func(env part.Env) *app.Sampler {
		return app.NewDeclaredSampler(d.Name, env.Broker, d.table, d.Codec.Decoder, settings.config(env))
	}
	stream.Build = func(env part.Env) part.Operations {
		return app.NewDeclaredIngest(d.Name, env.Broker, d.table, d.Codec.Decoder, settings.config(env))
	}
	return nil
}

func (d *declared) open(db *clickhouse.DB, spec clickhouse.TableSpec) (_ *clickhouse.Table[dimension.Record], err error) {
	if d.table, err = clickhouse.NewDeclared(db, spec.Name); err != nil {
		return nil, fmt.Errorf("dimension %s: %w", d.Name, err)
	}
	return d.table, nil
}

// schema does no I/O once a row or a sample has been read.
func (d *declared) schema() (*dimension.Schema, error) { return d.table.Schema(context.Background()) }

func (d *declared) describe(sample app.TopicInspection) (part.Description, error) {
	schema, err := d.schema()
	if err != nil {
		return part.Description{}, err
	}
	codec, err := d.Codec.Codec(schema)
	if err != nil {
		return part.Description{}, err
	}
	config := Config[dimension.Record]{Name: d.Name, Decode: codec.Decode}
	return definition[dimension.Record]{Config: config, codec: codec, stored: d.entry}.describe(sample)
}

// entry returns a row for printing, without the columns that its event left to a computed DEFAULT.
func (d *declared) entry(r dimension.Record) (part.Entry, error) {
	schema, err := d.schema()
	if err != nil {
		return part.Entry{}, err
	}
	names, values := []string{schema.Key}, []any{r.ID}
	for i, value := range schema.Values(r) {
		c := schema.Columns[i]
		if day, ok := value.(time.Time); ok && c.Type.Kind == column.Date {
			value = day.Format(time.DateOnly)
		}
		if r.Omitted&c.Computed == 0 {
			names, values = append(names, c.Name), append(values, value)
		}
	}
	names = append(names, "SourceVersion", "UpsertedAt")
	entry, err := entryOf(names, append(values, r.SourceVersion, r.UpsertedAt))
	for _, name := range names {
		entry.Header = append(entry.Header, strings.ToUpper(name))
	}
	return entry, err
}
