package memory

import (
	"hash/maphash"
	"reflect"
	"time"

	"github.com/pin-chessboard/pinsync/domain/dimension"
)

// rowType is all that sets a Go struct's table apart from a declared one.
type rowType[R any] interface {
	// stored returns row as it reads back.
	stored(row R) R
	// fills leaves out a struct's fields, which every row fills.
	fills(row *R) []string
	omitted(row *R) dimension.ColumnSet
	digest(row R, omitted dimension.ColumnSet) uint64
	setTime(row *R, at time.Time)
}

// structs is the rowType of a Go struct.
type structs[R dimension.Row] struct{}

func (structs[R]) stored(row R) R                 { return row }
func (structs[R]) fills(*R) []string              { return nil }
func (structs[R]) omitted(*R) dimension.ColumnSet { return 0 }

func (s structs[R]) digest(row R, _ dimension.ColumnSet) uint64 {
	s.setTime(&row, time.Unix(0, 1))
	return digestOf(&row)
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
type records struct{ schema *dimension.Schema }

func (r records) stored(row dimension.Record) dimension.Record {
	return dimension.Record{
		ID: row.ID, SourceVersion: row.SourceVersion, UpsertedAt: r.schema.Round(row.UpsertedAt), Cells: row.Cells, Defaulted: row.Omitted,
	}
}

func (r records) fills(row *dimension.Record) []string            { return r.schema.Fills(row) }
func (records) omitted(row *dimension.Record) dimension.ColumnSet { return row.Omitted }
func (records) setTime(row *dimension.Record, at time.Time)       { row.UpsertedAt = at }

func (r records) digest(row dimension.Record, omitted dimension.ColumnSet) uint64 {
	row = row.Omitting(omitted)
	var h maphash.Hash
	h.SetSeed(digestSeed)
	maphash.WriteComparable(&h, row.ID)
	maphash.WriteComparable(&h, row.SourceVersion)
	maphash.WriteComparable(&h, row.Omitted)
	for c, cell := range r.schema.Cells(&row) {
		if c.Computed&row.Omitted == 0 {
			_, _ = h.Write(cell) // It never fails.
		}
	}
	return h.Sum64()
}
