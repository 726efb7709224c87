// Package column describes the types of a dimension's columns, and says which values
// each holds. Only a host that writes its own decoder or store for a declared
// dimension needs it.
//
// A value is kept as a cell: the bytes that it has in ClickHouse's RowBinary format.
// A cell is what is stored, so nothing is left to round or pad later.
package column

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// Kind is a family of types.
type Kind uint8

// The kinds.
const (
	Text Kind = iota + 1
	Bool
	Int
	Uint
	Float
	Decimal
	UUID
	Date
	Time
	Enum
	Array
	Map
	// Tuple is also a Point, and the element of a Nested.
	Tuple
	// WideInt and WideUint have 128 or 256 bits.
	WideInt
	WideUint
	IP
	// JSON is the one kind whose cell is not what is stored: it is a text, which the server parses.
	JSON
)

// Type is the type of a column, or of an element of one. It is never changed once made.
type Type struct {
	// Name is the type in SQL.
	Name     string
	Kind     Kind
	Nullable bool
	// Size is the number of bytes in a value, or 0 if that varies. A shorter text is padded to it.
	Size int
	// Digits is a Decimal's precision. Scale is the digits after the point, in a Decimal or a Time.
	Digits, Scale int
	// Names maps an Enum's numbers to their names.
	Names map[int64]string
	// Key is the type of a Map's keys, and Elem that of a Map's or an Array's elements.
	Key, Elem *Type
	// Fields are those of a Tuple.
	Fields []Field
	// Zone is the time zone that a Time names, if any.
	Zone string
}

// Field is a part of a Tuple. Either all of a Tuple's have a Name, or none has.
type Field struct {
	Name string
	Type *Type
}

// Named reports whether t is a Tuple whose fields have names.
func (t *Type) Named() bool { return t.Kind == Tuple && t.Fields[0].Name != "" }

// Optional reports whether t has a value that stands for nothing: NULL, or an empty collection.
func (t *Type) Optional() bool {
	if t.Kind == Tuple {
		return !slices.ContainsFunc(t.Fields, func(f Field) bool { return !f.Type.Optional() })
	}
	return t.Nullable || t.Elem != nil || t.Kind == JSON
}

// All returns t and every type within it.
func (t *Type) All() []*Type {
	if t == nil {
		return nil
	}
	all := slices.Concat([]*Type{t}, t.Key.All(), t.Elem.All())
	for _, f := range t.Fields {
		all = append(all, f.Type.All()...)
	}
	return all
}

// Has reports whether t is of that kind, or has such a type within it.
func (t *Type) Has(kind Kind) bool {
	return slices.ContainsFunc(t.All(), func(part *Type) bool { return part.Kind == kind })
}

// Holds reports whether every cell of other is a cell of t, with the same meaning.
func (t *Type) Holds(other *Type) bool {
	if t == nil || other == nil {
		return t == other
	}
	for number, name := range other.Names {
		if held, ok := t.Names[number]; !ok || held != name {
			return false
		}
	}
	return t.Kind == other.Kind && t.Nullable == other.Nullable && t.Size == other.Size &&
		t.Digits >= other.Digits && t.Scale == other.Scale && t.Key.Holds(other.Key) && t.Elem.Holds(other.Elem) &&
		slices.EqualFunc(t.Fields, other.Fields, func(a, b Field) bool { return a.Name == b.Name && a.Type.Holds(b.Type) })
}

// Want describes the values of t, in words that follow "must be".
func (t *Type) Want() string {
	switch t.Kind {
	case Text:
		if t.Size > 0 {
			return fmt.Sprintf("text of at most %d bytes", t.Size)
		}
		return "text"
	case Bool:
		return "true, false, 1 or 0"
	case Int:
		return fmt.Sprintf("an integer from %d to %d", -int64(t.maxUint()>>1)-1, t.maxUint()>>1)
	case Uint:
		return fmt.Sprintf("an integer from 0 to %d", t.maxUint())
	case Float:
		return fmt.Sprintf("a number that a %d-bit float holds", 8*t.Size)
	case Decimal:
		return fmt.Sprintf("a number with at most %d digits before the point", t.Digits-t.Scale)
	case WideInt:
		return fmt.Sprintf("a signed integer of %d bits", 8*t.Size)
	case WideUint:
		return fmt.Sprintf("an unsigned integer of %d bits", 8*t.Size)
	case IP:
		if t.Size == 4 {
			return "an IPv4 address"
		}
		return "an IP address"
	case Tuple:
		if t.Named() {
			return fmt.Sprintf("an object, or an array of %d", len(t.Fields))
		}
		return fmt.Sprintf("an array of %d", len(t.Fields))
	case UUID:
		return "a GUID"
	case Date, Time:
		first, last := t.span()
		return fmt.Sprintf("from %s to %s", first.Format(time.DateOnly), last.Format(time.DateOnly))
	case Enum:
		return "one of " + strings.Join(slices.Sorted(maps.Values(t.Names)), ", ")
	case Array:
		return "an array"
	default:
		return "an object"
	}
}

func (t *Type) maxUint() uint64 { return ^uint64(0) >> (64 - 8*t.Size) }
