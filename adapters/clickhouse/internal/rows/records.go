package rows

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// records is the RowType of a declared dimension. Its shape has the key, the version and the
// time, and then the schema's columns.
type records struct {
	db    *database.DB
	roles dimension.Roles
	// first is the schema of a record that names none.
	first atomic.Pointer[dimension.Schema]
	// last spares a table that has not changed the statements that try its defaults.
	last atomic.Pointer[declaration]
}

const stampColumns = 3

var (
	keyType       = column.Parse("UUID")
	columnSetType = column.Parse("UInt64")
)

// Records returns the RowType whose columns are those of the table that it is bound to.
func Records(db *database.DB, roles dimension.Roles) RowType[dimension.Record] {
	return &records{db: db, roles: roles}
}

func (r *records) Guess() *Shape { return &Shape{Schema: guessSchema(r.roles)} }

func (r *records) Bind(ctx context.Context, stored catalog.Table) (*Shape, error) {
	d := r.last.Load()
	if d == nil || !d.describes(stored) {
		var err error
		d, err = declare(ctx, r.db, stored, r.roles)
		if err != nil {
			return nil, err
		}
		r.first.CompareAndSwap(nil, d.schema)
		r.last.Store(d)
	}
	s := shapeOf(d.schema)
	s.Table = stored
	s.DefaultedSQL = d.defaultedSQL
	return s, nil
}

// shapeOf returns a Shape that can encode records, but has no table.
func shapeOf(schema *dimension.Schema) *Shape {
	s := &Shape{Schema: schema}
	roles := schema.Roles()
	stamp := []dimension.Column{
		{Name: roles.ID, Type: keyType}, {Name: roles.Version, Type: schema.Version}, {Name: roles.Time, Type: schema.Time},
	}
	for _, c := range slices.Concat(stamp, schema.Columns) {
		s.Columns = append(s.Columns, native.Column{Name: c.Name, Type: c.Type})
		s.computed = append(s.computed, c.Computed)
	}
	return s
}

func (r *records) schemaOf(row *dimension.Record) *dimension.Schema {
	return cmp.Or(row.Schema, r.first.Load())
}

func (r *records) ShapeOf(current *Shape, row *dimension.Record) *Shape {
	if schema := r.schemaOf(row); schema != nil && !schema.Equal(current.Schema) {
		return shapeOf(schema)
	}
	return current
}

func (r *records) Encode(dst []byte, s *Shape, row *dimension.Record) ([]byte, error) {
	if s.Columns == nil {
		return dst, errors.New("the table's columns have not been read")
	}
	if !s.Schema.Equal(r.schemaOf(row)) {
		return dst, ports.ErrColumnsChanged
	}
	dst = keyType.AppendUUID(dst, row.ID)
	dst, fits := s.Schema.Version.AppendInt(dst, row.SourceVersion)
	if !fits {
		return dst, event.Defectf(event.CodeStoreRefused, "%s must be %s, not %d", s.Schema.Roles().Version, s.Schema.Version.Want(), row.SourceVersion)
	}
	dst, fits = s.Schema.Time.AppendTime(dst, row.UpsertedAt)
	if !fits {
		return dst, event.Defectf(event.CodeStoreRefused, "%s must be %s, not %s", s.Schema.Roles().Time, s.Schema.Time.Want(), row.UpsertedAt)
	}
	return append(dst, row.Cells...), nil
}

func (*records) Decode(cells *column.Reader, s *Shape, row *dimension.Record) error {
	row.Schema = s.Schema
	row.ID = cells.UUID()
	if version := s.Schema.Version; version.Kind == column.Int {
		row.SourceVersion = cells.Int(version)
	} else {
		row.SourceVersion = int64(min(cells.Uint(version), math.MaxInt64)) //nolint:gosec // Still above any event's.
	}
	row.UpsertedAt = cells.Time(s.Schema.Time)
	readCells(cells, s, row)
	return nil
}

// readCells reads the columns of s.Schema, which come last.
func readCells(cells *column.Reader, s *Shape, row *dimension.Record) {
	rest := cells.Rest()
	for _, c := range s.Schema.Columns {
		cells.Skip(c.Type)
	}
	row.Cells = bytes.Clone(rest[:len(rest)-len(cells.Rest())])
	if s.DefaultedSQL != "" {
		row.Defaulted = dimension.ColumnSet(cells.Uint(columnSetType))
	}
}

func (r *records) AsStored(ctx context.Context, batch []*dimension.Record) (map[int]*event.Defect, error) {
	return withStoredDocuments(ctx, r.db, batch, r.schemaOf)
}

func (*records) Fills(s *Shape, row *dimension.Record) []string { return s.Schema.Fills(row) }

func (*records) Omitted(row *dimension.Record) dimension.ColumnSet { return row.Omitted }

func (*records) Defaulted(row *dimension.Record) dimension.ColumnSet {
	return row.Omitted | row.Defaulted
}

func (*records) StampTime(row *dimension.Record) *time.Time { return &row.UpsertedAt }
