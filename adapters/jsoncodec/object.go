package jsoncodec

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// Object is an event's JSON object. Its getters find a field in any letter case, with
// or without _ and -. They return a zero value for a bad one, and Err reports the first.
type Object struct {
	// The platform's events fit in few, which costs no allocation.
	few    [12]member
	n      int
	others []member
	// only, if set, is the value of every field: the Object stands for an element of a list or map.
	only jsontext.Value

	reader *reader // nil for the default format
	notes  *notes  // nil unless the event is being inspected

	defect  *event.Defect
	missing int    // required fields
	cleared string // the first field that was cleared for its type
}

type member struct {
	name  []byte
	value jsontext.Value
	// initial lets a lookup pass over most members without reading their names.
	initial byte
}

// initialOf returns a name's first letter in lower case, or 0 if it begins otherwise.
func initialOf[T string | ~[]byte](name T) byte {
	if len(name) == 0 || name[0]|0x20 < 'a' || name[0]|0x20 > 'z' {
		return 0
	}
	return name[0] | 0x20
}

// ParseObject checks that value is one JSON object in UTF-8, and finds its fields.
func ParseObject(value []byte) Object { return parseObject("the value", value) }

func parseObject(what string, value []byte) Object {
	var o Object
	o.parse(what, value)
	return o
}

// Err returns an *event.Defect for the first fault found so far, or nil.
func (o *Object) Err() error {
	if o.defect == nil {
		return nil
	}
	return o.defect
}

func (o *Object) add(m member) {
	if o.n == len(o.few) {
		o.others = append(o.others, m)
		return
	}
	o.few[o.n] = m
	o.n++
}

func (o *Object) members() []member { return slices.Concat(o.few[:o.n], o.others) }

// field returns nil if the field is absent or null.
func (o *Object) field(name string) jsontext.Value {
	if value := o.fieldOrNull(name); value.Kind() != 'n' {
		return value
	}
	return nil
}

func (o *Object) fieldOrNull(name string) jsontext.Value {
	if o.only != nil {
		return o.only
	}
	var value jsontext.Value
	p := o.reader.pathOf(name)
	if p == nil {
		value = o.lookup(name)
	} else {
		value = o.at(p)
	}
	if o.notes != nil {
		o.notes.asked(name, p, value != nil)
	}
	return value
}

// lookup returns the member of this name. One that begins with a separator, such as a
// database's own _id, counts only if there is no other.
func (o *Object) lookup(name string) jsontext.Value {
	var found, marked jsontext.Value
	initial := initialOf(name)
	for _, members := range [...][]member{o.few[:o.n], o.others} {
		for i := range members {
			m := &members[i]
			switch {
			case m.initial != initial && m.initial != 0 && initial != 0, !sameName(m.name, name):
			case isSeparator(m.name[0]) != isSeparator(name[0]):
				marked = m.value
			case found != nil && !bytes.Equal(found, m.value):
				o.fail(event.CodeInvalidField, name, "is given twice, with different values")
			default:
				found = m.value
			}
		}
	}
	if found == nil {
		return marked
	}
	return found
}

func sameName(a []byte, b string) bool {
	if len(a) == 0 || b == "" {
		return false
	}
	if string(a) == b {
		return true
	}
	for i, j := 0, 0; ; i, j = i+1, j+1 {
		for i < len(a) && isSeparator(a[i]) {
			i++
		}
		for j < len(b) && isSeparator(b[j]) {
			j++
		}
		switch {
		case i == len(a) || j == len(b):
			return i == len(a) && j == len(b)
		case a[i] >= utf8.RuneSelf:
			return fold(string(a[i:])) == fold(b[j:])
		case a[i] != b[j] && unicode.ToLower(rune(a[i])) != unicode.ToLower(rune(b[j])):
			return false
		}
	}
}

// fail notes a fault of a field, and says where the field was looked for.
func (o *Object) fail(code event.Code, name, problem string) {
	if p := o.reader.pathOf(name); p != nil {
		name += " (" + p.String() + ")"
	}
	o.failWith(code, name+" "+problem)
}

func (o *Object) failWith(code event.Code, reason string) {
	if o.defect == nil {
		o.defect = &event.Defect{Code: code, Reason: reason}
	}
}
