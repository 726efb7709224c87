package memory

import (
	"cmp"
	"hash/maphash"
	"reflect"
	"time"

	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

// rowType is all that sets a Go struct's table apart from a declared one.
type rowType[R any] interface {
	// fits reports whether row was made for a table with that schema.
	fits(row *R, schema *dimension.Schema) bool
	// altered returns a stored row as it reads back once the table has that schema.
	altered(row R, schema *dimension.Schema) R
	// stored returns row as it reads back.
	stored(row R) R
	// fills leaves out a struct's fields, which every row fills.
	fills(row *R) []string
	omitted(row *R) dimension.ColumnSet
	digest(row R, omitted dimension.ColumnSet) uint64
	fields(row R, omitted dimension.ColumnSet) []audit.Field
	setTime(row *R, at time.Time)
}

// structs is the rowType of a Go struct.
type structs[R dimension.Row] struct{}

func (structs[R]) fits(*R, *dimension.Schema) bool      { return true }
func (structs[R]) altered(row R, _ *dimension.Schema) R { return row }
func (structs[R]) stored(row R) R                       { return row }
func (structs[R]) fills(*R) []string                    { return nil }
func (structs[R]) omitted(*R) dimension.ColumnSet       { return 0 }

func (s structs[R]) digest(row R, _ dimension.ColumnSet) uint64 {
	s.setTime(&row, time.Unix(0, 1))
	return digestOf(&row)
}

// fields tells those of the key and the Stamp by setting each to zero, as they may have any name.
func (structs[R]) fields(row R, _ dimension.ColumnSet) []audit.Field {
	rowType := reflect.TypeFor[R]()
	if rowType.Kind() != reflect.Struct {
		return nil
	}
	var fields []audit.Field
	for _, field := range reflect.VisibleFields(rowType) {
		if !field.IsExported() || field.Anonymous || behindPointer(rowType, field.Index) {
			continue
		}
		probe := row
		value := reflect.ValueOf(&probe).Elem().FieldByIndex(field.Index)
		shown := audit.Field{Name: field.Name, Value: audit.ValueOf(value.Interface())}
		value.SetZero()
		if probe.Key() == row.Key() && probe.Stamp().Compare(row.Stamp()) == 0 {
			fields = append(fields, shown)
		}
	}
	return fields
}

// setTime finds the field behind the Stamp by trying each time.Time.
func (structs[R]) setTime(row *R, at time.Time) {
	value := reflect.ValueOf(row).Elem()
	if value.Kind() != reflect.Struct || (*row).Stamp().UpsertedAt.Equal(at) {
		return
	}
	for _, field := range reflect.VisibleFields(value.Type()) {
		if field.Type != reflect.TypeFor[time.Time]() || !field.IsExported() || behindPointer(value.Type(), field.Index) {
			continue
		}
		before := *row
		value.FieldByIndex(field.Index).Set(reflect.ValueOf(at))
		if (*row).Stamp().UpsertedAt.Equal(at) {
			return
		}
		*row = before
	}
}

// behindPointer reports whether a promoted field is shared with the copies of its row.
func behindPointer(row reflect.Type, index []int) bool {
	for depth := 1; depth < len(index); depth++ {
		if row.FieldByIndex(index[:depth]).Type.Kind() == reflect.Pointer {
			return true
		}
	}
	return false
}

// records is the rowType of a declared dimension.
type records struct {
	// first is the schema of a record that names none.
	first *dimension.Schema
}

func (r records) fits(row *dimension.Record, schema *dimension.Schema) bool {
	return cmp.Or(row.Schema, r.first).Equal(schema)
}

func (r records) stored(row dimension.Record) dimension.Record {
	schema := cmp.Or(row.Schema, r.first)
	return dimension.Record{
		ID: row.ID, SourceVersion: row.SourceVersion, UpsertedAt: schema.Round(row.UpsertedAt), Schema: schema, Cells: row.Cells, Defaulted: row.Omitted,
	}
}

func (r records) altered(row dimension.Record, schema *dimension.Schema) dimension.Record {
	next := dimension.Record{ID: row.ID, SourceVersion: row.SourceVersion, UpsertedAt: schema.Round(row.UpsertedAt), Schema: schema}
	for _, c := range schema.Columns {
		cell := c.Default
		if cell == nil {
			cell = c.Type.AppendEmpty(nil)
		}
		defaulted := true
		for was, kept := range r.first.Cells(&row) {
			if was.Name == c.Name && c.Type.Holds(was.Type) {
				cell = kept
				defaulted = was.Computed&row.Defaulted != 0 && was.Expression == c.Expression
			}
		}
		next.Cells = append(next.Cells, cell...)
		if defaulted {
			next.Defaulted |= c.Computed
		}
	}
	return next
}

func (r records) fills(row *dimension.Record) []string            { return r.first.Fills(row) }
func (records) omitted(row *dimension.Record) dimension.ColumnSet { return row.Omitted }
func (records) setTime(row *dimension.Record, at time.Time)       { row.UpsertedAt = at }

func (r records) fields(row dimension.Record, omitted dimension.ColumnSet) []audit.Field {
	row = row.Omitting(omitted)
	schema := cmp.Or(row.Schema, r.first)
	fields := make([]audit.Field, len(schema.Columns))
	for i, value := range schema.Values(row) {
		fields[i].Name = schema.Columns[i].Name
		if schema.Columns[i].Computed&row.Omitted == 0 {
			fields[i].Value = audit.ValueOf(value)
		}
	}
	return fields
}

func (r records) digest(row dimension.Record, omitted dimension.ColumnSet) uint64 {
	row = row.Omitting(omitted)
	var h maphash.Hash
	h.SetSeed(digestSeed)
	maphash.WriteComparable(&h, row.ID)
	maphash.WriteComparable(&h, row.SourceVersion)
	maphash.WriteComparable(&h, row.Omitted)
	for c, cell := range r.first.Cells(&row) {
		if c.Computed&row.Omitted == 0 {
			_, _ = h.Write(cell) // It never fails.
		}
	}
	return h.Sum64()
}
