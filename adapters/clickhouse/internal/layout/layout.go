// Package layout maps a Go struct to columns. The client's own mapping panics on some types, and
// stores junk for others.
package layout

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// Layout is the fields of a struct that have a column.
type Layout []Field

// Of takes a struct type. The result for one that comes from a host must pass Validate.
func Of(row reflect.Type) Layout {
	var fields Layout
	for f := range row.Fields() {
		switch {
		case f.Tag.Get("ch") == "-":
		case f.Anonymous && f.Type.Kind() == reflect.Struct && naturalType(f.Type, 0) == "":
			for _, inner := range Of(f.Type) {
				inner.Index = slices.Concat(f.Index, inner.Index)
				fields = append(fields, inner)
			}
		case f.IsExported() || f.Anonymous && f.Type.Kind() == reflect.Pointer:
			fields = append(fields, fieldOf(f))
		}
	}
	return fields
}

// Validate says why a field cannot be stored.
func (l Layout) Validate() error {
	for i, f := range l {
		if err := f.validate(); err != nil {
			return fmt.Errorf("field %s: %w", f.Name, err)
		}
		if l[:i].Index(f.Column) >= 0 {
			return fmt.Errorf("field %s: another field has the column %s", f.Name, f.Column)
		}
	}
	return nil
}

// Require returns an error unless there is a field for a column of that name and type.
func (l Layout) Require(name, sqlType string) error {
	if i := l.Index(name); i < 0 || l[i].Natural == nil || l[i].Natural.Name != sqlType {
		return fmt.Errorf("it needs a field for the column %s, of type %s", name, sqlType)
	}
	return nil
}

// Index returns the index of a column's field, or -1.
func (l Layout) Index(name string) int {
	return slices.IndexFunc(l, func(f Field) bool { return f.Column == name })
}

// Columns returns the columns of a table that was made for the struct.
func (l Layout) Columns() []native.Column {
	columns := make([]native.Column, len(l))
	for i, f := range l {
		columns[i] = native.Column{Name: f.Column, Type: f.Natural}
	}
	return columns
}

// Encode adds a row's cells. It returns an *event.Defect for a value that does not fit.
func (l Layout) Encode(dst []byte, columns []native.Column, row reflect.Value) ([]byte, error) {
	for i := range l {
		var err error
		dst, err = appendValue(dst, columns[i].Type, row.FieldByIndex(l[i].Index))
		if err != nil {
			return dst, event.Defectf(event.CodeStoreRefused, "%s %v", l[i].Column, err)
		}
	}
	return dst, nil
}

// Decode fills a zero row.
func (l Layout) Decode(cells *column.Reader, columns []native.Column, row reflect.Value) error {
	for i := range l {
		if !readValue(cells, columns[i].Type, row.FieldByIndex(l[i].Index)) {
			return fmt.Errorf("the column %s has a value that the field %s cannot hold", l[i].Column, l[i].Name)
		}
	}
	return nil
}
