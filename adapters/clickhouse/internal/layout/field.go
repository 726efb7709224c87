package layout

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
	"github.com/pin-chessboard/pinsync/domain/column"
)

// Field is a field of a struct, and the column that holds it.
type Field struct {
	reflect.StructField
	Column string
	// Natural is the type of a column that was made for the field, or nil if it cannot be stored.
	Natural *column.Type
	options []string // from the tag
}

func fieldOf(f reflect.StructField) Field {
	field := Field{StructField: f, Column: f.Name, Natural: column.Parse(naturalType(f.Type, 0))}
	for i, item := range sqltext.Scan(f.Tag.Get("ch")).Split() {
		if i == 0 {
			field.Column = cmp.Or(item.String(), f.Name)
		} else {
			field.options = append(field.options, item.String())
		}
	}
	return field
}

// naturalType returns the type that holds most of t's values, or one that does not parse.
func naturalType(t reflect.Type, depth int) string {
	const maxDepth = 8 // A slice may be its own element.
	zero := reflect.Zero(t)
	switch {
	case depth > maxDepth:
		return ""
	case t == reflect.TypeFor[time.Time]():
		return "DateTime64(9)"
	case t == reflect.TypeFor[decimal.Decimal]():
		return "Decimal(76, 38)"
	case t.Kind() == reflect.Array && t.ConvertibleTo(reflect.TypeFor[uuid.UUID]()):
		return "UUID"
	case t.Kind() == reflect.String:
		return "String"
	case t.Kind() == reflect.Bool:
		return "Bool"
	case zero.CanInt():
		return fmt.Sprintf("Int%d", t.Bits())
	case zero.CanUint():
		return fmt.Sprintf("UInt%d", t.Bits())
	case zero.CanFloat():
		return fmt.Sprintf("Float%d", t.Bits())
	case t.Kind() == reflect.Pointer && t.Elem().Kind() != reflect.Pointer:
		return "Nullable(" + naturalType(t.Elem(), depth+1) + ")"
	case t.Kind() == reflect.Slice:
		return "Array(" + naturalType(t.Elem(), depth+1) + ")"
	case t.Kind() == reflect.Map:
		return "Map(" + naturalType(t.Key(), depth+1) + ", " + naturalType(t.Elem(), depth+1) + ")"
	default:
		return ""
	}
}

// Suits reports whether the field can be kept in a column of that type, and read back. The
// column may be the narrower: a value that does not fit is refused.
func (f Field) Suits(stored *column.Type) bool { return suits(f.Natural, stored) }

func suits(natural, stored *column.Type) bool {
	if natural == nil || stored == nil || natural.Nullable != stored.Nullable {
		return false
	}
	switch natural.Kind {
	case column.Text:
		return stored.Kind == column.Text || stored.Kind == column.Enum
	case column.Time:
		return stored.Kind == column.Time || stored.Kind == column.Date
	case column.Int:
		// No integer is wider than UInt64, so reading one checks its range.
		return stored.Kind == column.Int && stored.Size <= natural.Size ||
			stored.Kind == column.Uint && (stored.Size < natural.Size || natural.Size == 8)
	case column.Array, column.Map:
		return stored.Kind == natural.Kind && suits(natural.Elem, stored.Elem) && (natural.Key == nil || suits(natural.Key, stored.Key))
	default:
		return stored.Kind == natural.Kind && stored.Size <= natural.Size
	}
}

func (f Field) validate() error {
	if !sqltext.IsIdentifier(f.Column) {
		return fmt.Errorf("the column name %q %s", f.Column, sqltext.IdentifierRule)
	}
	if f.Natural == nil {
		return fmt.Errorf("%s cannot be stored; use a string, bool, number, decimal.Decimal, uuid.UUID or time.Time, "+
			"a pointer to one for a Nullable column, or a slice or map of these", f.Type)
	}
	for _, option := range f.options {
		if !f.takes(option) {
			return fmt.Errorf("the tag option %q does not suit a %s, which is stored as %s", option, f.Type, f.Natural.Name)
		}
	}
	return nil
}

// takes reports whether one of the client's tag options is true of the field. None has an effect.
func (f Field) takes(option string) bool {
	if name, isType := strings.CutPrefix(option, "type:"); isType {
		return f.Suits(column.Parse(name))
	}
	return option == "pk" || option == "lc" && f.Natural.Kind == column.Text
}
