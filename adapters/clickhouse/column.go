package clickhouse

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"time"

	"github.com/google/uuid"
)

const (
	typeUUID           = "UUID"
	typeInt64          = "Int64"
	typeString         = "String"
	typeTime           = "DateTime64(9)"
	typeLowCardinality = "LowCardinality(String)"
)

// timeZone matches the last argument of DateTime64(9, 'UTC').
var timeZone = regexp.MustCompile(`,\s*'[^']*'`)

// column is a field of a row, and the column that holds it.
type column struct {
	name     string
	field    reflect.StructField
	options  []string // from the tag
	scalar   string   // the ClickHouse type of a value; empty if there is none
	nullable bool
}

func columnOf(field reflect.StructField) column {
	tag := strings.Split(timeZone.ReplaceAllString(field.Tag.Get("ch"), ""), ",")
	c := column{name: tag[0], field: field, options: tag[1:], nullable: field.Type.Kind() == reflect.Pointer}
	if c.name == "" {
		c.name = field.Name
	}
	if c.nullable {
		c.scalar = scalarOf(field.Type.Elem())
	} else {
		c.scalar = scalarOf(field.Type)
	}
	return c
}

func scalarOf(t reflect.Type) string {
	switch zero := reflect.Zero(t); {
	case t == reflect.TypeFor[time.Time]():
		return typeTime
	case t.Kind() == reflect.Array && t.ConvertibleTo(reflect.TypeFor[uuid.UUID]()):
		return typeUUID
	case t.Kind() == reflect.String:
		return typeString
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

// sqlType returns the column's type, without a time zone or LowCardinality.
func (c column) sqlType() string {
	if c.nullable {
		return "Nullable(" + c.scalar + ")"
	}
	return c.scalar
}

// fits reports whether a column declared with the given type holds c's values,
// and gives them back unchanged.
func (c column) fits(declared string) bool {
	if declared == typeLowCardinality {
		declared = typeString
	}
	return timeZone.ReplaceAllString(declared, "") == c.sqlType()
}

// selected returns value, an expression of c's type, in the form that decoder reads.
func (c column) selected(value string) string {
	if c.scalar == typeTime {
		// The client misreads a DateTime64 that has a zone.
		return "toUnixTimestamp64Nano(" + value + ")"
	}
	return value
}

func (c column) validate() error {
	if !isIdentifier(c.name) {
		return fmt.Errorf("the column name %q %s", c.name, identifierRule)
	}
	if c.scalar == "" {
		return fmt.Errorf("%s cannot be stored; use a string, bool, number, uuid.UUID or time.Time, "+
			"or a pointer to one for a Nullable column", c.field.Type)
	}
	for _, option := range c.options {
		declared, isType := strings.CutPrefix(option, "type:")
		switch {
		case option == "pk", option == "lc" && c.fits(typeLowCardinality), isType && c.fits(declared):
		default:
			return fmt.Errorf("the tag option %q does not suit a %s, which is stored as %s", option, c.field.Type, c.sqlType())
		}
	}
	return nil
}
