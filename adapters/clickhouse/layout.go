package clickhouse

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// layout maps a struct to columns. The client's own mapping panics on some
// types and stores junk for others.
type layout []field

// layoutOf takes a struct type. The result of one that comes from a host must
// pass validate.
func layoutOf(row reflect.Type) layout {
	var fields layout
	for f := range row.Fields() {
		switch {
		case f.Tag.Get("ch") == "-":
		case f.Anonymous && f.Type.Kind() == reflect.Struct && naturalType(f.Type, 0) == "":
			for _, inner := range layoutOf(f.Type) {
				inner.Index = slices.Concat(f.Index, inner.Index)
				fields = append(fields, inner)
			}
		case f.IsExported() || f.Anonymous && f.Type.Kind() == reflect.Pointer:
			fields = append(fields, fieldOf(f))
		}
	}
	return fields
}

func (l layout) validate() error {
	for i, f := range l {
		if err := f.validate(); err != nil {
			return fmt.Errorf("field %s: %w", f.Name, err)
		}
		if l[:i].index(f.column) >= 0 {
			return fmt.Errorf("field %s: another field has the column %s", f.Name, f.column)
		}
	}
	return nil
}

// require returns an error unless there is a field for a column of that name and type.
func (l layout) require(name, sqlType string) error {
	if i := l.index(name); i < 0 || l[i].natural == nil || l[i].natural.Name != sqlType {
		return fmt.Errorf("it needs a field for the column %s, of type %s", name, sqlType)
	}
	return nil
}

func (l layout) index(name string) int {
	return slices.IndexFunc(l, func(f field) bool { return f.column == name })
}

// natural returns the columns of a table that was made for the struct.
func (l layout) natural() []native.Column {
	columns := make([]native.Column, len(l))
	for i, f := range l {
		columns[i] = native.Column{Name: f.column, Type: f.natural}
	}
	return columns
}

// bind returns the stored column of each field. Its error follows the table's name.
func (l layout) bind(stored storedTable) ([]native.Column, error) {
	columns := l.natural()
	for i, f := range l {
		c, exists := stored.column(f.column)
		switch columns[i].Type = column.Parse(c.Type); {
		case !exists:
			return nil, fmt.Errorf("has no column %s, which the field %s needs as %s", f.column, f.Name, f.natural.Name)
		case !suits(f.natural, columns[i].Type):
			return nil, fmt.Errorf("has the column %s as %s, but the field %s needs %s", c.Name, c.Type, f.Name, f.natural.Name)
		case !c.writable():
			return nil, fmt.Errorf("has the column %s as %s, so the field %s cannot be written", c.Name, c.DefaultKind, f.Name)
		}
	}
	return columns, nil
}

// encode adds a row's cells. It returns an *event.Defect for a value that does not fit.
func (l layout) encode(dst []byte, columns []native.Column, row reflect.Value) (_ []byte, err error) {
	for i := range l {
		if dst, err = appendValue(dst, columns[i].Type, row.FieldByIndex(l[i].Index)); err != nil {
			return dst, event.Defectf(event.CodeStoreRefused, "%s %v", l[i].column, err)
		}
	}
	return dst, nil
}

// decode fills a zero row.
func (l layout) decode(cells *column.Reader, columns []native.Column, row reflect.Value) error {
	for i := range l {
		if !readValue(cells, columns[i].Type, row.FieldByIndex(l[i].Index)) {
			return fmt.Errorf("the column %s has a value that the field %s cannot hold", l[i].column, l[i].Name)
		}
	}
	return nil
}
