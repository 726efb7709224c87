package clickhouse_test

import (
	"database/sql"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

// Entity is the least that a row type has.
type Entity struct {
	ID            uuid.UUID `ch:"Id"`
	SourceVersion int64
	UpsertedAt    time.Time `ch:"UpsertedAt,type:DateTime64(9,'UTC')"` // With this tag the bare client stores 1970.
}

func (e Entity) Key() dimension.Key { return e.ID }

func (e Entity) Stamp() dimension.Stamp {
	return dimension.Stamp{UpsertedAt: e.UpsertedAt, SourceVersion: e.SourceVersion}
}

type building struct {
	Entity
	Class     string `ch:",lc"`
	Stage     *dimension.Status
	Floors    uint8
	Flats     *int
	Height    float32
	Sold      bool
	StartedAt time.Time
	OpenedAt  *time.Time
	Note      string `ch:"-"`
}

const buildingDDL = `(
	Id UUID, SourceVersion Int64, UpsertedAt DateTime64(9, 'UTC'), Class LowCardinality(String),
	Stage Nullable(String), Floors UInt8, Flats Nullable(Int64), Height Float32, Sold Bool,
	StartedAt DateTime64(9, 'Asia/Tokyo'), OpenedAt Nullable(DateTime64(9, 'UTC')),
	Remark String DEFAULT 'why?'
) ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY Id;`

func buildings(t *testing.T, db database, ddl string) *clickhouse.Table[building] {
	t.Helper()
	table, err := clickhouse.NewTable[building](db.DB, clickhouse.TableSpec{Name: "dim_building", KeyColumn: "Id", DDL: ddl})
	must(t, err)
	return table
}

func TestAHostsDimensionGetsEveryGuard(t *testing.T) {
	_, db := migrated(t) // The ledger is there already, and is shared.
	table := buildings(t, db, buildingDDL)
	must(t, table.Migrate(t.Context()))

	at := time.Date(2024, 5, 6, 7, 8, 9, 123456789, time.UTC)
	full := building{
		Entity: Entity{ID: uuid.New(), SourceVersion: 1, UpsertedAt: at},
		Class:  "comfort", Stage: new(dimension.Draft), Floors: 255, Flats: new(math.MinInt), Height: 72.5, Sold: true,
		StartedAt: at.AddDate(-100, 0, 0), OpenedAt: &at,
	}
	bare := building{Entity: Entity{ID: uuid.New(), UpsertedAt: at}, StartedAt: at}
	must(t, table.Insert(t.Context(), []building{full, bare}))
	wantLatest(t, table, full, bare)

	const want = "2024-05-06 07:08:09.123456789\t2024-05-06 07:08:09.123456789\twhy?"
	if got := db.sql("SELECT UpsertedAt, OpenedAt, Remark FROM $db.dim_building WHERE Sold"); got != want {
		t.Errorf("stored %q, want %q", got, want)
	}
	full.OpenedAt = new(at.AddDate(300, 0, 0))
	wantRefused(t, table.Insert(t.Context(), []building{full}), "OpenedAt")
}

func TestMigrateRefusesDDLThatWouldLoseData(t *testing.T) {
	db := newDatabase(t)
	for _, c := range []struct{ old, replacement, want string }{
		{"DateTime64(9, 'Asia/Tokyo')", "Int64", "the field StartedAt needs DateTime64(9)"},
		{"Floors UInt8", "Floors Int8", "the field Floors needs UInt8"},
		{"ORDER BY Id", "ORDER BY Class", "ordered by Id"},
		{"Tree(UpsertedAt)", "Tree", "must be a ReplacingMergeTree(UpsertedAt)"},
		{"Tree(UpsertedAt)", "Tree(Floors)", "has the version column Floors"},
	} {
		table := buildings(t, db, strings.Replace(buildingDDL, c.old, c.replacement, 1))
		wantError(t, table.Migrate(t.Context()), c.want)
		if left := db.sql("SHOW TABLES FROM $db"); left != "" {
			t.Errorf("with %s, a failed migration left %s", c.replacement, left)
		}
	}
	must(t, buildings(t, db, buildingDDL).Migrate(t.Context()))
}

type with[T any] struct {
	Entity
	Extra T
}

func TestNewTableRefusesARowTypeThatWouldHitATrap(t *testing.T) {
	type rounded struct {
		Entity
		At time.Time `ch:"At,type:Int64"`
	}
	type twice struct {
		Entity
		Other uuid.UUID `ch:"Id"`
	}
	type misnamed struct {
		Entity
		Name string `ch:"a'b"`
	}
	type indirect struct{ *Entity }

	spec := clickhouse.TableSpec{Name: "dim", KeyColumn: "Id", DDL: buildingDDL}
	wantError(t, newTableError[with[sql.NullString]](spec), "field Extra: sql.NullString cannot be stored")
	wantError(t, newTableError[with[uuid.NullUUID]](spec), "field Extra: uuid.NullUUID cannot be stored")
	wantError(t, newTableError[with[*[]string]](spec), "field Extra: *[]string cannot be stored")
	wantError(t, newTableError[with[**string]](spec), "field Extra: **string cannot be stored")
	wantError(t, newTableError[rounded](spec), `field At: the tag option "type:Int64"`)
	wantError(t, newTableError[twice](spec), "another field has the column Id")
	wantError(t, newTableError[misnamed](spec), "field Name: the column name")
	wantError(t, newTableError[indirect](spec), "field Entity")
	wantError(t, newTableError[*Entity](spec), "must be a struct")
}

func TestNewTableRefusesABadSpec(t *testing.T) {
	for want, spec := range map[string]clickhouse.TableSpec{
		"its Name must":       {Name: "dim`x", KeyColumn: "Id", DDL: buildingDDL},
		"ledger":              {Name: "pinsync_resolved_letters", KeyColumn: "Id", DDL: buildingDDL},
		"of the ledger":       {Name: "pinsync_ledger", KeyColumn: "Id", DDL: buildingDDL},
		"positions":           {Name: "pinsync_positions", KeyColumn: "Id", DDL: buildingDDL},
		"its KeyColumn must":  {Name: "dim", DDL: buildingDDL},
		"column Key, of type": {Name: "dim", KeyColumn: "Key", DDL: buildingDDL},
		"its DDL must":        {Name: "dim", KeyColumn: "Id", DDL: "CREATE TABLE dim " + buildingDDL},
	} {
		wantError(t, newTableError[Entity](spec), want)
	}
}

func newTableError[R dimension.Row](spec clickhouse.TableSpec) error {
	_, err := clickhouse.NewTable[R](new(clickhouse.DB), spec)
	return err
}
