// Package decode finds an event in a message, as a Format describes, and reads its fields
// and its metadata. Every event passes through it, so it allocates as little as it can.
package decode

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/jsonpath"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/scalar"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// Object is a JSON object whose fields are being read. It keeps the first fault that it finds.
type Object struct {
	members members
	// element, if set, is the value of every field: the Object stands for an element of a list or map.
	element jsontext.Value

	reader *Reader // nil for the default format
	notes  *Notes  // nil unless the event is being inspected

	fault   *fault
	missing int // required fields
}

// Parse checks that value is one JSON object in UTF-8, and finds its members. A reason
// calls the value subject.
func Parse(subject string, value []byte) Object {
	var o Object
	o.parse(subject, value)
	return o
}

// Field returns nil if the field is absent or null.
func (o *Object) Field(name string) jsontext.Value {
	if value := o.FieldOrNull(name); value.Kind() != 'n' {
		return value
	}
	return nil
}

// FieldOrNull returns the value where the Mapping puts the field, or nil if it is absent.
func (o *Object) FieldOrNull(name string) jsontext.Value { return o.NestedField(name, nil, false) }

// NestedField is FieldOrNull, but looks at fallback, unless that is nil, for a field that is neither
// mapped nor under its own name. If gather is set, a path may lead through arrays of objects, and
// the result is then an array with the value in each.
func (o *Object) NestedField(name string, fallback jsonpath.Path, gather bool) jsontext.Value {
	if o.element != nil {
		return o.element
	}
	var value jsontext.Value
	p := o.reader.PathOf(name)
	switch {
	case p == nil:
		value = o.Lookup(name)
		if value == nil && fallback != nil {
			p = fallback
			value = o.follow(p, gather)
		}
	case len(p) == 0: // The Mapping skips it.
		return nil
	default:
		value = o.follow(p, gather)
	}
	if o.notes != nil {
		o.notes.asked(name, p, value != nil)
	}
	return value
}

// Skips reports whether the Mapping says that a field is not read.
func (o *Object) Skips(name string) bool { return o.reader.Skips(name) }

// at returns the value at p, or nil if it or one of its parents is absent.
func (o *Object) at(p jsonpath.Path) jsontext.Value { return o.follow(p, false) }

func (o *Object) follow(p jsonpath.Path, gather bool) jsontext.Value {
	name, rest := p[0], p[1:]
	m := o.find(name)
	switch {
	case m == nil:
		return nil
	case len(rest) == 0:
		return m.Value
	case !gather || m.Value.Kind() != '[':
		return o.within(name, m, rest, gather)
	}
	gathered := jsontext.Value("[")
	elements := m.open(name).members.list
	for i := range elements {
		if i > 0 {
			gathered = append(gathered, ',')
		}
		found := o.within(name, &elements[i], rest, gather)
		if found == nil {
			found = jsontext.Value("null")
		}
		gathered = append(gathered, found...)
	}
	return append(gathered, ']')
}

// within returns what is at p in parent, which is the named field or an element of it.
func (o *Object) within(name string, parent *Member, p jsonpath.Path, gather bool) jsontext.Value {
	switch kind := parent.Value.Kind(); kind {
	case 'n':
		return parent.Value
	case '{':
		inner := parent.open(name)
		value := inner.follow(p, gather)
		o.AdoptChild(name, inner)
		return value
	default:
		o.Failf(event.CodeWrongType, name, "must be an object, not %s", scalar.Describe(kind))
		return nil
	}
}

// Element returns an Object in which every field is value, so that a getter can read an
// element of a list or map. Its fault must then be given to AdoptElement.
func (o *Object) Element(value jsontext.Value) *Object {
	return &Object{reader: o.reader, notes: o.notes, element: value}
}

// Child returns the object that is the value of a field. Its fault must then be given to AdoptChild.
func (o *Object) Child(name string, value jsontext.Value) *Object {
	child := new(Object)
	if o.reader != nil {
		child.reader = &Reader{Layout: o.reader.Layout} // The Mapping is of the event's own fields.
	}
	child.parse(name, value)
	return child
}
