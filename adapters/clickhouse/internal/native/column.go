package native

import (
	"reflect"
	"regexp"
)

// The scalar types that are known by name.
const (
	UUID   = "UUID"
	Int64  = "Int64"
	String = "String"
	Time   = "DateTime64(9)"

	// LowCardinalityString is the one use of LowCardinality that the client can write.
	LowCardinalityString = "LowCardinality(String)"
)

// Column is a column of a block.
type Column struct {
	// Name must hold no backquote or backslash.
	Name string
	Type Type
}

// Rows are the values of a block's columns, in whatever form the caller keeps them.
type Rows interface {
	Len() int
	// Cell returns a value of the column's Go type, which is a pointer for a
	// Nullable one. The cells of a Result must be settable.
	Cell(row, column int) reflect.Value
}

// Result is the rows that a query fills.
type Result interface {
	Rows
	// Resize drops rows from the end, or adds zero ones.
	Resize(rows int)
}

// Type is the type of a column.
type Type struct {
	// Scalar is the ClickHouse type of a value, without a time zone.
	Scalar   string
	Nullable bool
	// LowCardinality sends a String with a dictionary.
	LowCardinality bool
}

// String returns the type without LowCardinality, which changes no value.
func (t Type) String() string {
	if t.Nullable {
		return "Nullable(" + t.Scalar + ")"
	}
	return t.Scalar
}

// Fits reports whether a column declared with the given type holds t's values,
// and gives them back unchanged.
func (t Type) Fits(declared string) bool {
	if declared == LowCardinalityString {
		declared = String
	}
	return WithoutTimeZones(declared) == t.String()
}

// Selected returns an expression of type t in the form that a query must select.
func (t Type) Selected(expression string) string {
	if t.Scalar == Time {
		// The client misreads a DateTime64 that has a zone.
		return "toUnixTimestamp64Nano(" + expression + ")"
	}
	return expression
}

var timeZone = regexp.MustCompile(`,\s*'[^']*'`)

// WithoutTimeZones turns each DateTime64(9, 'UTC') in text into DateTime64(9).
func WithoutTimeZones(text string) string { return timeZone.ReplaceAllString(text, "") }
