package clickhousecli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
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
	// Columns names those that do not have the usual names. A config file's columns replace it.
	Columns dimension.Roles
	// Codec reads the events. A config file's format replaces its Format, and the file's fields
	// or enums replace its Mapping.
	Codec jsoncodec.Declared
}

// Declared returns the part with the stream and settings of a declared dimension.
func Declared(cfg DeclaredConfig) cli.Part { return part.New(cfg.declare) }

// Listed returns the part that declares each dimension in the config file, except those
// that an earlier part has added.
func Listed() cli.Part {
	return part.New(func(plan *part.Plan) error {
		plan.DeclaresListed = true
		for _, name := range plan.File.DimensionNames() {
			section := configfile.DimensionKey(name)
			if slices.ContainsFunc(plan.Streams, func(st *part.Stream) bool { return st.Section.Equal(section) }) {
				continue
			}
			if err := (DeclaredConfig{Name: name}).declare(plan); err != nil {
				return err
			}
		}
		return nil
	})
}

func (cfg DeclaredConfig) declare(plan *part.Plan) error {
	section := configfile.DimensionKey(cfg.Name)
	if err := checkName(cfg.Name); err != nil {
		return plan.File.Locate(section, err)
	}
	if plan.File.SetsFormat(section) {
		cfg.Codec.Format = plan.File.FormatOf(section)
	}
	if mapping := plan.File.DimensionMappings[cfg.Name]; len(mapping.Fields)+len(mapping.Enums) > 0 {
		cfg.Codec.Mapping = mapping
	}
	cfg.Columns = cmp.Or(dimension.Roles(plan.File.Dimensions[cfg.Name].Columns), cfg.Columns)
	if err := cfg.Codec.Check(); err != nil {
		return plan.File.Locate(section, err)
	}
	return blueprint[dimension.Record]{
		name: cfg.Name, tableName: cmp.Or(cfg.Table, defaultTable(cfg.Name)), newTable: cfg.newTable, sharesTopic: true,
		reader: declaredReader(cfg.Codec), printer: declaredPrinter,
	}.declare(plan)
}

func (cfg DeclaredConfig) newTable(db *clickhouse.DB, name string) (*clickhouse.Table[dimension.Record], error) {
	table, err := clickhouse.NewDeclaredWith(db, name, cfg.Columns)
	if err != nil {
		return nil, fmt.Errorf("dimension %s: %w", cfg.Name, err)
	}
	return table, nil
}

func declaredReader(codec jsoncodec.Declared) reader[dimension.Record] {
	return reader[dimension.Record]{
		needsTable: true,
		format:     codec.Definition(),
		codec: func(ctx context.Context, table *clickhouse.Table[dimension.Record]) (*jsoncodec.DimensionCodec[dimension.Record], error) {
			schema, err := table.Schema(ctx)
			if err != nil {
				return nil, err
			}
			return codec.Codec(schema)
		},
		sampler: func(d Deps[dimension.Record]) *app.Sampler {
			return app.NewDeclaredSampler(d.Name, d.Broker, d.Table, codec.Decoder, d.Stream)
		},
		stream: func(d Deps[dimension.Record]) *app.Stream[dimension.Record] {
			return app.NewDeclaredIngest(d.Name, d.Broker, d.Table, codec.Decoder, d.Stream)
		},
	}
}

func declaredPrinter(ctx context.Context, table *clickhouse.Table[dimension.Record]) (printer[dimension.Record], error) {
	schema, err := table.Schema(ctx)
	if err != nil {
		return printer[dimension.Record]{}, err
	}
	entry := func(r dimension.Record) (part.Entry, error) { return recordEntry(cmp.Or(r.Schema, schema), r) }
	return printer[dimension.Record]{header: headerOf(columnNames(schema, 0)), entry: entry, stored: entry}, nil
}

// columnNames returns the names of a table's columns, except those in omitted.
func columnNames(schema *dimension.Schema, omitted dimension.ColumnSet) []string {
	return slices.Concat([]string{schema.Key}, cellNames(schema, omitted), []string{schema.Roles().Version, schema.Roles().Time})
}

// recordEntry returns a row for printing, without the columns that its event left to a computed DEFAULT.
func recordEntry(schema *dimension.Schema, r dimension.Record) (part.Entry, error) {
	return entryOf(columnNames(schema, r.Omitted), slices.Concat([]any{r.ID}, cellValues(schema, r), []any{r.SourceVersion, r.UpsertedAt}))
}

// cellNames is columnNames without the key and the stamp.
func cellNames(schema *dimension.Schema, omitted dimension.ColumnSet) []string {
	var names []string
	for _, c := range schema.Columns {
		if omitted&c.Computed == 0 {
			names = append(names, c.Name)
		}
	}
	return names
}

// cellValues returns r's value for each of cellNames.
func cellValues(schema *dimension.Schema, r dimension.Record) []any {
	var values []any
	for i, value := range schema.Values(r) {
		c := schema.Columns[i]
		if day, ok := value.(time.Time); ok && c.Type.Kind == column.Date {
			value = day.Format(time.DateOnly)
		}
		if r.Omitted&c.Computed == 0 {
			values = append(values, value)
		}
	}
	return values
}
