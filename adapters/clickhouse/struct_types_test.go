package clickhouse_test

import (
	"errors"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

type flat struct {
	Entity
	Price  decimal.Decimal `ch:",type:Decimal(18, 2)"`
	Ready  *time.Time
	Code   string
	State  string
	Floor  int
	Area   float64
	Photos []uuid.UUID
	Owners map[uuid.UUID][]*string
}

const flatDDL = `(Id UUID, SourceVersion Int32, UpsertedAt DateTime64(0, 'UTC'), Price Decimal(18, 2), Ready Nullable(Date),
	Code FixedString(3), State Enum8('Free' = 1), Floor UInt8, Area Float32, Photos Array(UUID),
	Owners Map(UUID, Array(Nullable(String)))) ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY Id`

func TestAStructGetsEveryColumnType(t *testing.T) {
	db, ctx := newDatabase(t), t.Context()
	table, err := clickhouse.NewTable[flat](db.DB, clickhouse.TableSpec{Name: "dim", KeyColumn: "Id", DDL: flatDDL})
	must(t, err)
	must(t, table.Migrate(ctx))
	at, key := time.Date(2024, 5, 6, 7, 8, 9, 999, time.UTC), uuid.MustParse(id(1))
	row := flat{
		Entity: Entity{key, 1, at}, Price: decimal.RequireFromString("-0.5000"), Ready: &at, Code: "A", State: "Free",
		Floor: 255, Area: 0.1, Photos: []uuid.UUID{key}, Owners: map[uuid.UUID][]*string{key: {nil, new("x")}},
	}
	must(t, table.Insert(ctx, []flat{row}))
	db.want("SELECT * EXCEPT Id FROM $db.dim_latest",
		"1\t2024-05-06 07:08:09\t-0.5\t2024-05-06\tA\\0\\0\tFree\t255\t0.1\t['"+id(1)+"']\t{'"+id(1)+"':[NULL,'x']}")
	stored, err := table.Latest(ctx, key)
	must(t, err)
	row.UpsertedAt = rounded(t, table, row.UpsertedAt)
	if table.Digest(&stored[0], 0) != table.Digest(&row, 0) || stored[0].Stamp().Compare(row.Stamp()) != 0 {
		t.Errorf("%+v is read back as %+v", row, stored[0])
	}

	for name, change := range map[string]func(*flat){
		"Price": func(f *flat) { f.Price = decimal.New(1, 30) },
		"Ready": func(f *flat) { f.Ready = new(time.Time) },
		"Code":  func(f *flat) { f.Code = "ABCD" },
		"State": func(f *flat) { f.State = "Sold" },
		"Floor": func(f *flat) { f.Floor = -1 },
		"Area":  func(f *flat) { f.Area = 1e39 },
	} {
		misfit := row
		change(&misfit)
		wantRefused(t, table.Insert(ctx, []flat{misfit}), name+" must be")
	}
}

func TestAdoptTakesOverATableThatFits(t *testing.T) {
	db, ctx := newDatabase(t), t.Context()
	db.script(`CREATE DATABASE $db; CREATE VIEW $db.dim_developer_latest AS SELECT 'theirs';
		CREATE TABLE $db.dim_developer (DeveloperId UUID, Name String, Status String, LogoFileId Nullable(UUID), SourceVersion UInt64,
		UpsertedAt DateTime64(3)) ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY DeveloperId COMMENT 'it''s ours?'`)
	table := clickhouse.NewDevelopers(db.DB)
	wantError(t, table.Adopt(ctx), "has no column LegalName")
	wantError(t, table.CheckShape(ctx), "has no column LegalName")
	db.sql("ALTER TABLE $db.dim_developer ADD COLUMN LegalName Nullable(String)")
	if err := table.Migrate(ctx); !errors.Is(err, clickhouse.ErrForeignTable) {
		t.Fatalf("got %v, want ErrForeignTable", err)
	}
	db.want("SHOW TABLES FROM $db", "dim_developer\ndim_developer_latest")

	must(t, table.Adopt(ctx))
	must(t, table.Migrate(ctx))
	db.want("SELECT comment FROM system.tables WHERE database = '$db' AND name = 'dim_developer' FORMAT TSVRaw", "pinsync format 1; it's ours?")
	db.want("SELECT * FROM $db.dim_developer_latest", "theirs")
	row := newDevelopers(1)[0]
	must(t, table.Insert(ctx, []dimension.Developer{row}))
	row.UpsertedAt = rounded(t, table, row.UpsertedAt)
	wantLatest(t, table, row)
}

func rounded[R dimension.Row](t *testing.T, table *clickhouse.Table[R], at time.Time) time.Time {
	t.Helper()
	schema, err := table.Schema(t.Context())
	must(t, err)
	return schema.Round(at)
}
