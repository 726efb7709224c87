package rows

import (
	"context"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// developerRow is a dimension.Developer with tags.
type developerRow struct {
	ID            uuid.UUID         `ch:"DeveloperId"`
	Name          string            `ch:"Name"`
	LegalName     *string           `ch:"LegalName"`
	Status        dimension.Status  `ch:"Status"`
	LogoFileID    *uuid.UUID        `ch:"LogoFileId"`
	SourceVersion int64             `ch:"SourceVersion"`
	UpsertedAt    time.Time         `ch:"UpsertedAt"`
	Added         *dimension.Record `ch:"-"`
}

// This compiles only while the two have the same fields in the same order, so the layout of one
// serves the other and no row is copied.
var _ = developerRow(dimension.Developer{})

// developers is the RowType of a struct that is followed by a record of the table's other columns.
type developers struct {
	RowType[dimension.Developer]
	db *database.DB
	// own are the struct's columns.
	own  []string
	last atomic.Pointer[added]
}

// added is what a table says of the columns that were added to it.
type added struct {
	*declaration
	// defaults stands in for a developer's nil Added.
	defaults dimension.Record
}

// Developers returns the RowType of the built-in dimension.
func Developers(db *database.DB, roles dimension.Roles) (RowType[dimension.Developer], error) {
	own, err := Structs[dimension.Developer](reflect.TypeFor[developerRow](), roles)
	if err != nil {
		return nil, err
	}
	r := &developers{RowType: own, db: db, own: own.Guess().Names()}
	r.last.Store(&added{defaults: dimension.Record{Schema: own.Guess().Schema}})
	return r, nil
}

func (r *developers) Bind(ctx context.Context, stored catalog.Table) (*Shape, error) {
	own, err := r.RowType.Bind(ctx, stored)
	if err != nil {
		return nil, err
	}
	a := r.last.Load()
	if a.declaration == nil || !a.describes(stored) {
		if err := checkDistinctFields(stored, own.Schema.Roles()); err != nil {
			return nil, err
		}
		d, err := declareColumns(ctx, r.db, stored, own.Schema, r.own)
		if err != nil {
			return nil, err
		}
		d.schema.Extends = true
		a = &added{declaration: d, defaults: makeOptional(d.schema)}
		r.last.Store(a)
	}
	s := r.extend(own, a.schema)
	s.DefaultedSQL = a.defaultedSQL
	return s, nil
}

// makeOptional gives a default to each column that has none, since the contract says which
// fields a developer needs. It returns the record of an event that has no other.
func makeOptional(schema *dimension.Schema) dimension.Record {
	defaults := dimension.Record{Schema: schema}
	for i := range schema.Columns {
		c := &schema.Columns[i]
		if !c.Optional() {
			c.Default = c.Type.AppendEmpty(nil)
		}
		if c.Default != nil {
			defaults.Cells = append(defaults.Cells, c.Default...)
		} else {
			defaults.Cells = c.Type.AppendEmpty(defaults.Cells)
		}
		defaults.Omitted |= c.Computed
	}
	return defaults
}

// extend returns the shape with the struct's columns of s, and then those of schema.
func (r *developers) extend(s *Shape, schema *dimension.Schema) *Shape {
	record := shapeOf(schema)
	extended := *s
	extended.Schema = schema
	extended.Columns = slices.Concat(s.Columns[:len(r.own)], record.Columns[stampColumns:])
	extended.computed = slices.Concat(make([]dimension.ColumnSet, len(r.own)), record.computed[stampColumns:])
	return &extended
}

func (r *developers) addedOf(row *dimension.Developer) *dimension.Record {
	if row.Added != nil {
		return row.Added
	}
	return &r.last.Load().defaults
}

func (r *developers) ShapeOf(current *Shape, row *dimension.Developer) *Shape {
	if schema := r.addedOf(row).Schema; schema != nil && !schema.Equal(current.Schema) {
		return r.extend(current, schema)
	}
	return current
}

func (r *developers) Encode(dst []byte, s *Shape, row *dimension.Developer) ([]byte, error) {
	record := r.addedOf(row)
	if !s.Schema.Equal(record.Schema) {
		return dst, ports.ErrColumnsChanged
	}
	dst, err := r.RowType.Encode(dst, s, row)
	return append(dst, record.Cells...), err
}

func (r *developers) Decode(cells *column.Reader, s *Shape, row *dimension.Developer) error {
	if err := r.RowType.Decode(cells, s, row); err != nil || len(s.Schema.Columns) == 0 {
		return err
	}
	row.Added = &dimension.Record{ID: row.ID, SourceVersion: row.SourceVersion, UpsertedAt: row.UpsertedAt, Schema: s.Schema}
	readCells(cells, s, row.Added)
	return nil
}

func (r *developers) AsStored(ctx context.Context, batch []*dimension.Developer) (map[int]*event.Defect, error) {
	added := make([]*dimension.Record, len(batch))
	for i, row := range batch {
		added[i] = r.addedOf(row)
	}
	defects, err := withStoredDocuments(ctx, r.db, added, func(row *dimension.Record) *dimension.Schema { return row.Schema })
	for i, row := range batch {
		if added[i] != r.addedOf(row) {
			stored := *row
			stored.Added = added[i]
			batch[i] = &stored
		}
	}
	return defects, err
}

func (r *developers) Fills(s *Shape, row *dimension.Developer) []string {
	return append(r.RowType.Fills(s, row), s.Schema.Fills(r.addedOf(row))...)
}

func (r *developers) Omitted(row *dimension.Developer) dimension.ColumnSet {
	return r.addedOf(row).Omitted
}

func (r *developers) Defaulted(row *dimension.Developer) dimension.ColumnSet {
	record := r.addedOf(row)
	return record.Omitted | record.Defaulted
}
