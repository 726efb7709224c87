package clickhouse

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/ledgerstore"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/migrate"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/positions"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/registry"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/rows"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/ports"
)

// TableSpec describes a dimension's table.
type TableSpec struct {
	// Name is the table's name, without its database.
	Name string

	// KeyColumn is the UUID column that holds a row's Key.
	KeyColumn string
	// VersionColumn and TimeColumn hold its Stamp. They default to SourceVersion and UpsertedAt.
	VersionColumn, TimeColumn string

	// DDL is what follows the name in CREATE TABLE, without a table comment:
	//
	//	(BuildingId UUID, Name String, SourceVersion Int64, UpsertedAt DateTime64(9, 'UTC'))
	//	ENGINE = ReplacingMergeTree(UpsertedAt) ORDER BY BuildingId
	//
	// The engine may be replicated, and may go by the version instead of the time. The sorting key
	// must hold KeyColumn. A TTL may only move or recompress.
	DDL string
}

func (s TableSpec) roles() dimension.Roles {
	return dimension.Roles{ID: s.KeyColumn, Version: s.VersionColumn, Time: s.TimeColumn}.WithDefaults()
}

// Table is a ports.DimensionStore. It is safe for concurrent use, and has up to 8 statements
// running, whatever the database's other tables do.
type Table[R dimension.Row] struct {
	db         *database.DB
	rounds     *rounds
	spec       TableSpec
	rowType    rows.RowType[R]
	positions  *positions.Store
	ledgerCopy ledgerstore.CopyCheck
	// hostRows says that only the host's code knows the rows.
	hostRows bool
	openEnum migrate.OpenEnum

	// shape is the last that was found, or else a guess.
	shape atomic.Pointer[rows.Shape]
	// state is the last that was found, or nil if the tables may have changed since.
	state atomic.Pointer[state]

	entities aggregate[int64]
	latest   aggregate[time.Time]
}

var _ ports.DimensionStore[dimension.Record] = (*Table[dimension.Record])(nil)

func newTable[R dimension.Row](db *database.DB, rounds *rounds, spec TableSpec, rowType rows.RowType[R]) *Table[R] {
	t := &Table[R]{db: db, rounds: rounds, spec: spec, rowType: rowType, positions: positions.New(db)}
	t.shape.Store(rowType.Guess())
	return t
}

// NewTable returns the table of a host's dimension.
//
// R is a struct. Each exported field is a column, named by its tag as in
// `ch:"BuildingId"` or else like the field; `ch:"-"` leaves one out. A field is a
// string, bool, number, decimal.Decimal, uuid.UUID or time.Time, a pointer to one for a
// Nullable column, or a slice or map of these. The table says how each is stored: a string
// may be a FixedString or an Enum, a time a date or of any precision, and a number narrower
// than its field.
func NewTable[R dimension.Row](db *DB, spec TableSpec) (*Table[R], error) {
	if err := spec.validate(); err != nil {
		return nil, fmt.Errorf("clickhouse: table %q: %w", spec.Name, err)
	}
	rowType, err := rows.Structs[R](reflect.TypeFor[R](), spec.roles())
	if err != nil {
		return nil, fmt.Errorf("clickhouse: row type %s: %w", reflect.TypeFor[R](), err)
	}
	table := newTable(db.database.Lane(), db.rounds, spec, rowType)
	table.hostRows = true
	return table, nil
}

// NewDeclared returns the table of that name, which someone else creates and alters, and which is
// its dimension's only declaration.
//
// It must be a ReplacingMergeTree of UpsertedAt, a time, or of SourceVersion, an integer, whose
// sorting key holds the UUID id. Each CheckShape reads its columns again.
func NewDeclared(db *DB, table string) (*Table[dimension.Record], error) {
	return NewDeclaredWith(db, table, dimension.Roles{})
}

// NewDeclaredWith is NewDeclared for a table whose id, version or time does not have the usual name.
func NewDeclaredWith(db *DB, table string, columns dimension.Roles) (*Table[dimension.Record], error) {
	spec := TableSpec{Name: table, KeyColumn: columns.ID, VersionColumn: columns.Version, TimeColumn: columns.Time}
	if err := cmp.Or(validateName(table), rows.CheckRoles(spec.roles())); err != nil {
		return nil, fmt.Errorf("clickhouse: table %q: %w", table, err)
	}
	lane := db.database.Lane()
	return newTable(lane, db.rounds, spec, rows.Records(lane, spec.roles())), nil
}

func validateName(table string) error {
	switch {
	case !sqltext.IsIdentifier(table):
		return errors.New("its Name " + sqltext.IdentifierRule)
	case table == ledgerstore.Table.Name, table == ledgerstore.OldTable:
		return errors.New("its Name is that of the ledger")
	case table == positions.Table.Name:
		return errors.New("its Name is that of the table of positions")
	case table == registry.Table.Name:
		return errors.New("its Name is that of the table of definitions")
	}
	return nil
}

func (s TableSpec) validate() error {
	if err := validateName(s.Name); err != nil {
		return err
	}
	switch {
	case !sqltext.IsIdentifier(s.KeyColumn):
		return errors.New("its KeyColumn " + sqltext.IdentifierRule)
	case !strings.HasPrefix(strings.TrimSpace(s.DDL), "("):
		return errors.New(`its DDL must be what follows the name in CREATE TABLE: "(columns) ENGINE = ..."`)
	}
	return rows.CheckRoles(s.roles())
}

// declared reports whether someone else makes the table.
func (t *Table[R]) declared() bool { return t.spec.DDL == "" }

// name returns the table's name as it stands in a statement.
func (t *Table[R]) name() string { return t.db.Qualify(t.spec.Name) }

// wrap says what err, which may be nil, came from.
func (t *Table[R]) wrap(action string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("clickhouse: %s %s.%s: %w", action, t.db.Name, t.spec.Name, err)
}
