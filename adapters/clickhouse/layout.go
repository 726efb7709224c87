package clickhouse

import (
	"fmt"
	"reflect"
	"slices"
)

// layout maps a struct to columns. The client's own mapping panics on some
// types and stores junk for others.
type layout []column

// layoutOf takes a struct type. The result of one that comes from a host must
// pass validate.
func layoutOf(row reflect.Type) layout {
	var columns layout
	for field := range row.Fields() {
		switch {
		case field.Tag.Get("ch") == "-":
		case field.Anonymous && field.Type.Kind() == reflect.Struct && scalarOf(field.Type) == "":
			for _, c := range layoutOf(field.Type) {
				c.field.Index = slices.Concat(field.Index, c.field.Index)
				columns = append(columns, c)
			}
		case field.IsExported() || field.Anonymous && field.Type.Kind() == reflect.Pointer:
			columns = append(columns, columnOf(field))
		}
	}
	return columns
}

func (l layout) validate() error {
	for i, c := range l {
		if err := c.validate(); err != nil {
			return fmt.Errorf("field %s: %w", c.field.Name, err)
		}
		if _, taken := l[:i].find(c.Name); taken {
			return fmt.Errorf("field %s: another field has the column %s", c.field.Name, c.Name)
		}
	}
	return nil
}

// require returns an error unless there is a column of that name and type.
func (l layout) require(name, sqlType string) error {
	if c, ok := l.find(name); !ok || c.Type.String() != sqlType {
		return fmt.Errorf("it needs a field for the column %s, of type %s", name, sqlType)
	}
	return nil
}

func (l layout) find(name string) (column, bool) {
	for _, c := range l {
		if c.Name == name {
			return c, true
		}
	}
	return column{}, false
}
