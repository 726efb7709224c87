package clickhouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/ports"
)

var errHidden = errors.New("hides its columns from this user: grant SELECT on it")

// rowType is all that sets a Go struct's table apart from a declared one.
type rowType[R any] interface {
	// bind returns the key and the columns that a row has. Its error follows the table's name.
	bind(ctx context.Context, stored storedTable) (*shape, error)
	// encode adds a cell for each of the shape's columns, or returns an *event.Defect.
	encode(dst []byte, s *shape, row *R) ([]byte, dimension.ColumnSet, error)
	decode(cells *column.Reader, s *shape, row *R) error
	// stampTime returns the field that UpsertedAt holds.
	stampTime(row *R) *time.Time
}

// shape is how a table holds a row type. It is never changed once in use.
type shape struct {
	key     string
	columns []native.Column
	// computed has, for each column or for none, its dimension.Column.Computed.
	computed []dimension.ColumnSet
	// defaulted is an expression for a row's dimension.Record.Defaulted, or empty.
	defaulted string

	stored storedTable
	time   *column.Type // of UpsertedAt
	// unwritable is why rows must not be inserted, though they can be read.
	unwritable error
	// sharedPositions says that other servers see the positions that are saved here.
	sharedPositions bool
}

func (s *shape) omits(omitted dimension.ColumnSet, column int) bool {
	return omitted != 0 && s.computed[column]&omitted != 0
}

// unchanged is a condition that throws if a column's type is no longer that of s.
func (s *shape) unchanged() string {
	changes := make([]string, len(s.columns))
	for i, c := range s.columns {
		stored, _ := s.stored.column(c.Name)
		changes[i] = fmt.Sprintf("toTypeName(%s) != %s", quote(c.Name), textLiteral(stored.Type))
	}
	return "throwIf(" + strings.Join(changes, " OR ") + ", 'the type of a column has changed') = 0"
}

// Prepare implements ports.ShapedStore.
func (t *Table[R]) Prepare(ctx context.Context) error {
	_, err := t.writable(ctx)
	return t.wrap("check", err)
}

// Ping implements ports.DimensionStore. It also checks the shape of each table that is
// written, and no row is inserted while that fails.
func (t *Table[R]) Ping(ctx context.Context) error {
	s, err := t.readShape(ctx)
	if err != nil {
		return t.wrap("reach", err)
	}
	if s.unwritable != nil || !s.stored.replicated() {
		return t.wrap("check", s.unwritable)
	}
	session, err := t.db.pool.Session(ctx)
	if err != nil {
		return t.wrap("reach", err)
	}
	defer session.End()
	_, err = t.checkReplica(ctx, session, s)
	return t.wrap("check", err)
}

// readable returns the shape, which it reads only if the last look did not find one.
func (t *Table[R]) readable(ctx context.Context) (*shape, error) {
	if t.checked.Load() {
		return t.shape.Load(), nil
	}
	return t.readShape(ctx)
}

func (t *Table[R]) writable(ctx context.Context) (*shape, error) {
	if t.checked.Load() {
		if s := t.shape.Load(); s.unwritable == nil {
			return s, nil
		}
	}
	s, err := t.readShape(ctx)
	if err != nil {
		return nil, err
	}
	return s, s.unwritable
}

func (t *Table[R]) readShape(ctx context.Context) (*shape, error) {
	tables, err := t.db.describe(ctx, t.spec.Name, positionsTable, ledgerTable)
	if err != nil {
		return nil, err
	}
	own := tables[t.spec.Name]
	if !own.exists() {
		t.checked.Store(false)
		return nil, t.whyMissing(ctx)
	}
	s, err := t.shapeOf(ctx, own)
	if err != nil {
		t.checked.Store(false)
		return nil, tableError(own.Table, err)
	}
	misSharded, err := t.db.checkSharding(ctx, own, s.key)
	if err != nil {
		return nil, err
	}
	s.unwritable = tableError(own.Table, cmp.Or(own.checkEngine(columnUpsertedAt, s.key), misSharded, t.db.checkReplicated(own)))
	s.sharedPositions = tables[positionsTable].replicated()
	for _, d := range sharedTables() {
		if stored := tables[d.name]; stored.exists() {
			s.unwritable = cmp.Or(s.unwritable, tableError(d.name, cmp.Or(d.fits(stored), t.db.checkReplicated(stored))))
		}
	}
	t.shape.Store(s)
	t.checked.Store(true)
	return s, nil
}

// shapeOf returns an error that follows the table's name.
func (t *Table[R]) shapeOf(ctx context.Context, stored storedTable) (*shape, error) {
	s, err := t.rows.bind(ctx, stored)
	if err != nil {
		return nil, err
	}
	for i, c := range s.columns {
		// Servers up to 25.8 at least add LowCardinality to what is sent, but not within a Map.
		if exact, _ := stored.column(c.Name); c.Type.Elem != nil && strings.Contains(exact.Type, "Map(") {
			s.columns[i].Type = parseExactType(exact.Type)
		}
	}
	upsertedAt, _ := stored.column(columnUpsertedAt)
	if s.stored, s.time = stored, column.Parse(upsertedAt.Type); !isStampTime(s.time) {
		return nil, fmt.Errorf("has the column %s as %s, but it must be a DateTime64", columnUpsertedAt, upsertedAt.Type)
	}
	return s, nil
}

func isStampTime(t *column.Type) bool {
	return t != nil && t.Kind == column.Time && t.Size == 8 && !t.Nullable
}

// whyMissing asks the server, whose catalog also leaves out what the user may not see.
func (t *Table[R]) whyMissing(ctx context.Context) error {
	_, err := t.db.pool.Query(ctx, "SELECT '' FROM "+t.name()+" WHERE false")
	if t.declared() && errors.Is(err, ports.ErrNotMigrated) {
		return fmt.Errorf("table %s does not exist: a declared dimension's table is made by its own DDL, and never by pinsync", t.spec.Name)
	}
	return cmp.Or(err, tableError(t.spec.Name, errHidden))
}
