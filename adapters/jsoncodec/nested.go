package jsoncodec

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/decode"
)

// Optional returns what get reads of a field, or nil if the field is absent or null:
//
//	price := jsoncodec.Optional(o, "Price", (*jsoncodec.Object).Decimal)
func Optional[T any](o *Object, name string, get func(*Object, string) T) *T {
	value := fieldFor(o, name, get)
	if value == nil {
		return nil
	}
	return new(readElement(o, name, value, get))
}

// List returns what get reads of each element of an array. An absent or null one is empty.
func List[T any](o *Object, name string, get func(*Object, string) T) []T {
	var list []T
	for _, element := range o.core().AsElements(name, fieldFor(o, name, get)) {
		list = append(list, readElement(o, name, element, get))
	}
	return list
}

// Map returns what get reads of each member of an object, under the name that it was sent
// with. An absent or null one is empty.
func Map[T any](o *Object, name string, get func(*Object, string) T) map[string]T {
	var result map[string]T
	for _, entry := range o.core().AsEntries(name, fieldFor(o, name, get)) {
		if result == nil {
			result = map[string]T{}
		}
		if _, twice := result[string(entry.Name)]; twice {
			o.core().FailRepeatedKey(name, entry.Name)
		}
		result[string(entry.Name)] = readElement(o, name, entry.Value, get)
	}
	return result
}

// Nested returns a getter of a required object, whose own fields read asks for. It must not keep o.
//
//	city := jsoncodec.Nested(readCity)(o, "City")
//	flats := jsoncodec.List(o, "Flats", jsoncodec.Nested(readFlat))
func Nested[T any](read func(o *Object) T) func(*Object, string) T {
	return func(o *Object, name string) (result T) {
		value := o.core().RequiredField(name)
		if value == nil {
			return result
		}
		if value.Kind() != '{' {
			o.core().FailType(name, "an object", value)
			return result
		}
		child := o.core().Child(name, value)
		result = read((*Object)(child))
		o.core().AdoptChild(name, child)
		return result
	}
}

// fieldFor returns the field whose elements get will read, or nil if it is absent or null.
func fieldFor[T any](o *Object, name string, get func(*Object, string) T) jsontext.Value {
	o.core().NoteTextIfRead(name, func(empty *decode.Object) { get((*Object)(empty), name) })
	return o.core().Field(name)
}

// readElement has get read value as if it were the whole of the field.
func readElement[T any](o *Object, name string, value jsontext.Value, get func(*Object, string) T) T {
	element := o.core().Element(value)
	result := get((*Object)(element), name)
	o.core().AdoptElement(element)
	return result
}
