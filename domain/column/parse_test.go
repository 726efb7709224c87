package column_test

import (
	"reflect"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/column"
)

func TestParse(t *testing.T) {
	text := &column.Type{Name: "String", Kind: column.Text}
	for name, want := range map[string]*column.Type{
		"LowCardinality(String)":           text,
		"LowCardinality(Nullable(String))": {Name: "Nullable(String)", Kind: column.Text, Nullable: true},
		"FixedString(3)":                   {Name: "FixedString(3)", Kind: column.Text, Size: 3},
		"DateTime('UTC')":                  {Name: "DateTime('UTC')", Kind: column.Time, Size: 4, Zone: "UTC"},
		"DateTime64(3, 'UTC')":             {Name: "DateTime64(3, 'UTC')", Kind: column.Time, Size: 8, Scale: 3, Zone: "UTC"},
		"Decimal(18,2)":                    {Name: "Decimal(18,2)", Kind: column.Decimal, Size: 8, Digits: 18, Scale: 2},
		`Enum8('a, \'b)' = -1, 'c'=2)`: {
			Name: `Enum8('a, \'b)' = -1, 'c'=2)`, Kind: column.Enum, Size: 1, Names: map[int64]string{-1: "a, 'b)", 2: "c"},
		},
		"Map(LowCardinality(String), Array(String))": {
			Name: "Map(String, Array(String))", Kind: column.Map, Key: text,
			Elem: &column.Type{Name: "Array(String)", Kind: column.Array, Elem: text},
		},
		"Nested(`a, \\`b` LowCardinality(String),\n c String)": {
			Name: "Array(Tuple(`a, \\`b` String, c String))", Kind: column.Array, Elem: &column.Type{
				Name: "Tuple(`a, \\`b` String, c String)", Kind: column.Tuple, Fields: []column.Field{{Name: "a, `b", Type: text}, {Name: "c", Type: text}},
			},
		},
		"":                        nil,
		"Dynamic":                 nil,
		"Tuple()":                 nil,
		"Tuple(a Int8, Int8)":     nil,
		"Nullable(Point)":         nil,
		"Map(Tuple(Int8), Int8)":  nil,
		"Nullable(Array(String))": nil,
		"Map(String)":             nil,
		"FixedString(0)":          nil,
		"DateTime64(10)":          nil,
		"Decimal(2, 3)":           nil,
		"Enum8(a)":                nil,
	} {
		if got := column.Parse(name); !reflect.DeepEqual(got, want) {
			t.Errorf("Parse(%q) = %+v, want %+v", name, got, want)
		}
	}
}
