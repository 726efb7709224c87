package clickhouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

// The columns that hold a row's dimension.Stamp.
const (
	columnUpsertedAt    = "UpsertedAt"
	columnSourceVersion = "SourceVersion"
)

// TableSpec describes a dimension's table.
type TableSpec struct {
	// Name is the table's name, without its database.
	Name string

	// KeyColumn is the UUID column that holds a row's Key.
	KeyColumn string

	// DDL is what follows the name in CREATE TABLE, without a table comment:
	//
	//	(BuildingId UUID, Name String, SourceVersion Int64, UpsertedAt DateTime64(9, 'UTC'))
	//	ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY BuildingId
	//
	// The engine, which may be replicated, and the sorting key must be as here.
	DDL string
}

// Table is a ports.DimensionStore, and also a ports.PositionStore, ports.RowMapper
// and ports.LedgerIndex. It is safe for concurrent use.
type Table[R dimension.Row] struct {
	db      *DB
	spec    TableSpec
	columns layout
}

// NewTable returns the table of a host's dimension.
//
// R is a struct. Each exported field is a column, named by its tag as in
// `ch:"BuildingId"` or else like the field; `ch:"-"` leaves one out. A field is a
// string, bool, number, uuid.UUID or time.Time, or a pointer to one for a Nullable
// column. The column of a time is a DateTime64(9), and that of a string may be
// LowCardinality(String). R's Stamp is in the columns UpsertedAt and SourceVersion.
func NewTable[R dimension.Row](db *DB, spec TableSpec) (*Table[R], error) {
	if err := spec.validate(); err != nil {
		return nil, fmt.Errorf("clickhouse: table %q: %w", spec.Name, err)
	}
	row := reflect.TypeFor[R]()
	if row.Kind() != reflect.Struct {
		return nil, fmt.Errorf("clickhouse: row type %s: it must be a struct", row)
	}
	columns := layoutOf(row)
	if err := cmp.Or(
		columns.validate(),
		columns.require(spec.KeyColumn, native.UUID),
		columns.require(columnUpsertedAt, native.Time),
		columns.require(columnSourceVersion, native.Int64),
	); err != nil {
		return nil, fmt.Errorf("clickhouse: row type %s: %w", row, err)
	}
	return &Table[R]{db: db, spec: spec, columns: columns}, nil
}

func (s TableSpec) validate() error {
	switch {
	case !isIdentifier(s.Name):
		return errors.New("its Name " + identifierRule)
	case s.Name == ledgerTable:
		return errors.New("its Name is that of the dead letters' ledger")
	case s.Name == positionsTable:
		return errors.New("its Name is that of the table of positions")
	case !isIdentifier(s.KeyColumn):
		return errors.New("its KeyColumn " + identifierRule)
	case !strings.HasPrefix(strings.TrimSpace(s.DDL), "("):
		return errors.New(`its DDL must be what follows the name in CREATE TABLE: "(columns) ENGINE = ..."`)
	}
	return nil
}

// Insert implements ports.DimensionStore. A time outside the years 1900 to 2262
// is an *event.Defect, as is a violated constraint.
func (t *Table[R]) Insert(ctx context.Context, rows []R) error {
	return t.wrap("insert into", insert(ctx, t.db, t.spec.Name, t.columns, newest(rows)))
}

// newest returns the row of each entity that a read should find. Left to itself,
// the server would fold a block by UpsertedAt alone.
func newest[R dimension.Row](rows []R) []R {
	if len(dimension.Fold(rows)) == len(rows) {
		return rows
	}
	lastFirst := slices.Clone(rows)
	slices.Reverse(lastFirst)
	var winners []R
	for _, i := range dimension.Fold(lastFirst) {
		winners = append(winners, lastFirst[i])
	}
	return winners
}

// wrap says what err, which may be nil, came from.
func (t *Table[R]) wrap(action string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("clickhouse: %s %s.%s: %w", action, t.db.name, t.spec.Name, err)
}
