package clickhouse

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync/atomic"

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

// Table is a ports.DimensionStore, and also a ports.PositionStore, ports.ReplicatedStore,
// ports.RowMapper, ports.ShapedStore, ports.Screener and ports.LedgerIndex. It is safe for
// concurrent use. It has up to 8 statements running, whatever the database's other tables do.
type Table[R dimension.Row] struct {
	db   *DB
	spec TableSpec
	rows rowType[R]

	// shape is the last that was found, or else a guess. It is current if checked.
	shape   atomic.Pointer[shape]
	checked atomic.Bool
	bases   bases
}

func newTable[R dimension.Row](db *DB, spec TableSpec, rows rowType[R], guess *shape) *Table[R] {
	t := &Table[R]{db: db.through(db.pool.Lane()), spec: spec, rows: rows}
	t.shape.Store(guess)
	return t
}

// NewTable returns the table of a host's dimension.
//
// R is a struct. Each exported field is a column, named by its tag as in
// `ch:"BuildingId"` or else like the field; `ch:"-"` leaves one out. A field is a
// string, bool, number, decimal.Decimal, uuid.UUID or time.Time, a pointer to one for a
// Nullable column, or a slice or map of these. The table says how each is stored: a string
// may be a FixedString or an Enum, a time a date or of any precision, and a number narrower
// than its field. R's Stamp is in the columns UpsertedAt and SourceVersion.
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
		columns.require(spec.KeyColumn, "UUID"),
		columns.require(columnUpsertedAt, "DateTime64(9)"),
		columns.require(columnSourceVersion, "Int64"),
	); err != nil {
		return nil, fmt.Errorf("clickhouse: row type %s: %w", row, err)
	}
	return newStructTable[R](db, spec, columns), nil
}

func (s TableSpec) validateName() error {
	switch {
	case !isIdentifier(s.Name):
		return errors.New("its Name " + identifierRule)
	case s.Name == ledgerTable:
		return errors.New("its Name is that of the dead letters' ledger")
	case s.Name == positionsTable:
		return errors.New("its Name is that of the table of positions")
	}
	return nil
}

func (s TableSpec) validate() error {
	switch err := s.validateName(); {
	case err != nil:
		return err
	case !isIdentifier(s.KeyColumn):
		return errors.New("its KeyColumn " + identifierRule)
	case !strings.HasPrefix(strings.TrimSpace(s.DDL), "("):
		return errors.New(`its DDL must be what follows the name in CREATE TABLE: "(columns) ENGINE = ..."`)
	}
	return nil
}

// wrap says what err, which may be nil, came from.
func (t *Table[R]) wrap(action string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("clickhouse: %s %s.%s: %w", action, t.db.name, t.spec.Name, err)
}
