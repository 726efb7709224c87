package clickhouse

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/pin-chessboard/pinsync/domain/column"
)

// field is a field of a struct, and the name of the column that holds it.
type field struct {
	reflect.StructField
	column  string
	natural *column.Type // nil if the field cannot be stored
	options []string     // from the tag
}

func fieldOf(f reflect.StructField) field {
	tag := splitList(f.Tag.Get("ch"))
	return field{StructField: f, column: cmp.Or(tag[0], f.Name), natural: column.Parse(naturalType(f.Type, 0)), options: tag[1:]}
}

// naturalType returns the type that holds most of t's values, or one that does not parse.
func naturalType(t reflect.Type, depth int) string {
	const maxDepth = 8 // A slice may be its own element.
	switch zero := reflect.Zero(t); {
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

// suits reports whether a field of the natural type can be kept in a column of the stored
// one, and read back. The column may be the narrower: a value that does not fit is refused.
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

func (f field) validate() error {
	if !isIdentifier(f.column) {
		return fmt.Errorf("the column name %q %s", f.column, identifierRule)
	}
	if f.natural == nil {
		return fmt.Errorf("%s cannot be stored; use a string, bool, number, decimal.Decimal, uuid.UUID or time.Time, "+
			"a pointer to one for a Nullable column, or a slice or map of these", f.Type)
	}
	for _, option := range f.options {
		declared, isType := strings.CutPrefix(option, "type:")
		switch {
		case option == "pk", option == "lc" && f.natural.Kind == column.Text, isType && suits(f.natural, column.Parse(declared)):
		default:
			return fmt.Errorf("the tag option %q does not suit a %s, which is stored as %s", option, f.Type, f.natural.Name)
		}
	}
	return nil
}
