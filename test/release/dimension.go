package release

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// projectRow has a field for each getter.
type projectRow struct {
	ID             uuid.UUID `ch:"ProjectId"`
	Title, Class   string
	Ready, Hidden  bool
	Floors         uint8
	Area           float64
	Price          decimal.Decimal
	Opens, Changed time.Time
	Discount       *decimal.Decimal
	Tags           []string
	Prices         map[string]float64
	City           string
	SourceVersion  int64
	UpsertedAt     time.Time
}

func (r projectRow) Key() dimension.Key { return r.ID }

func (r projectRow) Stamp() dimension.Stamp {
	return dimension.Stamp{UpsertedAt: r.UpsertedAt, SourceVersion: r.SourceVersion}
}

func readProjectRow(o *jsoncodec.Object, meta event.Metadata) projectRow {
	readName := func(o *jsoncodec.Object) string { return o.Text("Name") }
	return projectRow{
		ID:            o.GUID("Id"),
		Title:         o.Text("Title"),
		Class:         o.Enum("Class", "Comfort", "Business"),
		Ready:         o.Bool("Ready"),
		Hidden:        o.Flag("Hidden"),
		Floors:        jsoncodec.Integer[uint8](o, "Floors"),
		Area:          o.Float("Area"),
		Price:         o.Decimal("Price"),
		Opens:         o.Date("Opens"),
		Changed:       o.Time("Changed"),
		Discount:      jsoncodec.Optional(o, "Discount", (*jsoncodec.Object).Decimal),
		Tags:          jsoncodec.List(o, "Tags", (*jsoncodec.Object).Text),
		Prices:        jsoncodec.Map(o, "Prices", (*jsoncodec.Object).Float),
		City:          jsoncodec.Nested(readName)(o, "City"),
		SourceVersion: o.Int("Revision"),
		UpsertedAt:    meta.Time,
	}
}

var dimProjectSpec = clickhouse.TableSpec{Name: "dim_project", KeyColumn: "ProjectId", DDL: "(ProjectId UUID)"}

// AddDimension runs a dimension whose rows are structs.
func AddDimension(ctx context.Context, broker ports.Broker, dsn string, keys []dimension.Key) error {
	stats, err := clickhouse.Open(dsn, clickhouse.Config{})
	check(err)
	dimProject, err := clickhouse.NewTable[projectRow](stats, dimProjectSpec)
	check(err)
	check(dimProject.Migrate(ctx))
	rows, err := dimProject.Latest(ctx, keys...)
	check(err)
	fmt.Println(rows[0].Title)

	codec, err := jsoncodec.NewDimensionCodec(readProjectRow, jsoncodec.Format{}, jsoncodec.Mapping{})
	check(err)
	ingest := app.NewDimensionIngest("project", broker, dimProject, codec.Decode, app.DimensionConfig{})
	Operate(ctx, ingest, nil)
	return ingest.Run(ctx)
}

// DeclareDimension runs a dimension whose table names its fields.
func DeclareDimension(ctx context.Context, broker ports.Broker, stats *clickhouse.DB, schema *dimension.Schema, key dimension.Key) error {
	table, err := clickhouse.NewDeclared(stats, "dim_building")
	check(err)
	if errors.Is(table.Migrate(ctx), clickhouse.ErrForeignTable) {
		check(table.Adopt(ctx))
	}
	rows, err := table.Latest(ctx, key)
	check(err)
	fmt.Println(schema.Values(rows[0])...)
	fmt.Println(errors.Is(table.Insert(ctx, rows), ports.ErrColumnsChanged))

	codec := jsoncodec.Declared{Mapping: jsoncodec.Mapping{Fields: map[string]string{"Price": "$.Offer.Price"}}}
	stream := app.NewDeclaredIngest("building", broker, table, codec.Decoder, app.DimensionConfig{})
	Operate[dimension.Record](ctx, stream, nil)
	return stream.Run(ctx)
}

// NameColumns opens tables whose id, version and time have names of their own.
func NameColumns(stats *clickhouse.DB) {
	_, err := clickhouse.NewDeclaredWith(stats, "dim_project", dimension.Roles{ID: "ProjectKey", Version: "Rev", Time: "updated_at"})
	check(err)
	_, err = clickhouse.NewTable[projectRow](stats, clickhouse.TableSpec{KeyColumn: "ProjectKey", VersionColumn: "Rev", TimeColumn: "updated_at"})
	check(err)
}

// ReadDevelopers fills and reads the built-in dimension.
func ReadDevelopers(ctx context.Context, broker ports.Broker, db *clickhouse.DB, id uuid.UUID) {
	table := clickhouse.NewDevelopers(db)
	check(table.Migrate(ctx))
	app.NewDimensionIngest("developer", broker, table, jsoncodec.DecodeDeveloper, app.DimensionConfig{})
	codec, err := jsoncodec.NewDeveloperCodec(jsoncodec.Format{}, jsoncodec.Mapping{})
	check(err)
	app.NewDeveloperIngest(broker, table, codec.Decoder, app.DimensionConfig{Format: codec.Definition()})
	rows, err := table.Latest(ctx, id)
	check(err)
	fmt.Println(rows[0].Added.Schema.Values(*rows[0].Added)...)

	reader := app.NewDeveloperReader(table)
	exists, err := reader.Exists(ctx, id)
	check(err)
	labels, err := reader.Labels(ctx, id)
	check(err)
	if exists {
		fmt.Println(labels[id].Name, labels[id].Status)
	}
}
