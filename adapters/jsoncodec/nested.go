package jsoncodec

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// Optional returns what get reads of a field, or nil if the field is absent or null:
//
//	price := jsoncodec.Optional(o, "Price", (*jsoncodec.Object).Decimal)
func Optional[T any](o *Object, name string, get func(*Object, string) T) *T {
	if value := fieldFor(o, name, get); value != nil {
		return new(within(o, name, value, get))
	}
	return nil
}

// List returns what get reads of each element of an array. An absent or null one is empty.
func List[T any](o *Object, name string, get func(*Object, string) T) []T {
	var list []T
	for _, element := range o.elements(name, fieldFor(o, name, get)) {
		list = append(list, within(o, name, element, get))
	}
	return list
}

// Map returns what get reads of each member of an object, under the name that it was sent
// with. An absent or null one is empty.
func Map[T any](o *Object, name string, get func(*Object, string) T) map[string]T {
	var result map[string]T
	for _, m := range o.entries(name, fieldFor(o, name, get)) {
		if result == nil {
			result = map[string]T{}
		}
		if _, twice := result[string(m.name)]; twice {
			o.failTwice(name, m.name)
		}
		result[string(m.name)] = within(o, name, m.value, get)
	}
	return result
}

// Nested returns a getter of a required object, whose own fields read asks for. It must not keep o.
//
//	city := jsoncodec.Nested(readCity)(o, "City")
//	flats := jsoncodec.List(o, "Flats", jsoncodec.Nested(readFlat))
func Nested[T any](read func(o *Object) T) func(*Object, string) T {
	return func(o *Object, name string) (result T) {
		value := o.required(name)
		if value == nil {
			return result
		}
		if value.Kind() != '{' {
			o.wrongType(name, "an object", value, "")
			return result
		}
		var inner Object
		if o.reader != nil {
			inner.reader = &reader{layout: o.reader.layout} // The mapping is of the event's own fields.
		}
		inner.parse(name, value)
		if result = read(&inner); inner.defect != nil {
			o.failWith(inner.defect.Code, name+"."+inner.defect.Reason)
		}
		return result
	}
}

// fieldFor is field. It also notes whether get reads text, as a Mapping's Enums must know
// even of an empty event.
func fieldFor[T any](o *Object, name string, get func(*Object, string) T) jsontext.Value {
	if o.notes != nil {
		empty := Object{notes: new(notes)}
		if get(&empty, name); slices.Contains(empty.notes.texts, name) {
			o.notes.askedText(name)
		}
	}
	return o.field(name)
}

// within has get read value as if it were the whole of a field.
func within[T any](o *Object, name string, value jsontext.Value, get func(*Object, string) T) T {
	inner := Object{reader: o.reader, notes: o.notes, only: value}
	result := get(&inner, name)
	if inner.defect != nil {
		o.failWith(inner.defect.Code, inner.defect.Reason)
	}
	return result
}

// elements takes nil and null for an empty array.
func (o *Object) elements(name string, array jsontext.Value) (elements []jsontext.Value) {
	if !o.isContainer(name, array, '[') {
		return nil
	}
	s := scanners.Get().(*scanner) //nolint:forcetypeassert // The pool holds nothing else.
	defer scanners.Put(s)
	s.input = *bytes.NewBuffer(array)
	s.Reset(&s.input, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	// The event was scanned whole, so its syntax is sound.
	for _, err := s.ReadToken(); err == nil && s.PeekKind() != ']'; {
		var element jsontext.Value
		element, err = s.ReadValue()
		end := int(s.InputOffset())
		elements = append(elements, array[end-len(element):end])
	}
	return elements
}

// entries takes nil and null for an empty object.
func (o *Object) entries(name string, object jsontext.Value) []member {
	if !o.isContainer(name, object, '{') {
		return nil
	}
	var inner Object
	inner.parse(name, object)
	return inner.members()
}

func (o *Object) isContainer(name string, value jsontext.Value, kind jsontext.Kind) bool {
	if value != nil && value.Kind() != 'n' && value.Kind() != kind {
		o.wrongType(name, describe(kind), value, "")
	}
	return value.Kind() == kind
}

func (o *Object) failTwice(name string, key []byte) {
	o.fail(event.CodeInvalidField, name, fmt.Sprintf("must have each key once, not %.60q twice", key))
}
