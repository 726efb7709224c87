package clickhouse

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
)

// column is a field of a row, and the column that holds it.
type column struct {
	native.Column // its Type has no Scalar if the field cannot be stored
	field         reflect.StructField
	options       []string // from the tag
}

func columnOf(field reflect.StructField) column {
	tag := strings.Split(native.WithoutTimeZones(field.Tag.Get("ch")), ",")
	c := column{field: field, options: tag[1:]}
	c.Name = cmp.Or(tag[0], field.Name)
	c.Type = native.Type{Scalar: scalarOf(field.Type), LowCardinality: slices.Contains(c.options, "lc")}
	if field.Type.Kind() == reflect.Pointer {
		c.Type.Scalar, c.Type.Nullable = scalarOf(field.Type.Elem()), true
	}
	return c
}

func scalarOf(t reflect.Type) string {
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeFor[time.Time]():
		return native.Time
	case t.Kind() == reflect.Array && t.ConvertibleTo(reflect.TypeFor[uuid.UUID]()):
		return native.UUID
	case t.Kind() == reflect.String:
		return native.String
	case t.Kind() == reflect.Bool:
		return "Bool"
	case zero.CanInt():
		return fmt.Sprintf("Int%d", t.Bits())
	case zero.CanUint():
		return fmt.Sprintf("UInt%d", t.Bits())
	case zero.CanFloat():
		return fmt.Sprintf("Float%d", t.Bits())
	default:
		return ""
	}
}

func (c column) validate() error {
	if !isIdentifier(c.Name) {
		return fmt.Errorf("the column name %q %s", c.Name, identifierRule)
	}
	if c.Type.Scalar == "" {
		return fmt.Errorf("%s cannot be stored; use a string, bool, number, uuid.UUID or time.Time, "+
			"or a pointer to one for a Nullable column", c.field.Type)
	}
	for _, option := range c.options {
		declared, isType := strings.CutPrefix(option, "type:")
		switch {
		case option == "pk", option == "lc" && c.Type.Fits(native.LowCardinalityString), isType && c.Type.Fits(declared):
		default:
			return fmt.Errorf("the tag option %q does not suit a %s, which is stored as %s", option, c.field.Type, c.Type)
		}
	}
	return nil
}
