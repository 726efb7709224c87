package declared

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/pin-chessboard/pinsync/domain/column"
)

func (w *cellWriter) appendArray(dst []byte, name string, t *column.Type, value jsontext.Value) []byte {
	if value.Kind() == '{' && t.Elem.Named() {
		return w.appendZipped(dst, name, t, value)
	}
	elements := w.AsElements(name, value)
	dst = t.AppendLen(dst, len(elements))
	for _, element := range elements {
		dst = w.appendElement(dst, name, t.Elem, element)
	}
	return dst
}

// appendZipped adds an array of tuples that came as an object of arrays.
func (w *cellWriter) appendZipped(dst []byte, name string, t *column.Type, object jsontext.Value) []byte {
	fields := t.Elem.Fields
	arrays := make([][]jsontext.Value, len(fields))
	var common nestLength
	for i, value := range w.members(name, fields, object) {
		part := name + "." + fields[i].Name
		arrays[i] = w.AsElements(part, value)
		if value != nil || !fields[i].Type.Optional() {
			common.compare(w.Object, part, len(arrays[i]))
		}
	}
	dst = t.AppendLen(dst, common.length)
	for row := range common.length {
		for i, f := range fields {
			element := null
			if row < len(arrays[i]) {
				element = arrays[i][row]
			}
			dst = w.appendElement(dst, name+"."+f.Name, f.Type, element)
		}
	}
	return dst
}

func (w *cellWriter) appendTuple(dst []byte, name string, t *column.Type, value jsontext.Value) ([]byte, bool) {
	var values []jsontext.Value
	switch {
	case value.Kind() == '[':
		values = w.AsElements(name, value)
	case value.Kind() == '{' && t.Named():
		values = w.members(name, t.Fields, value)
	default:
		w.FailType(name, t.Want(), value)
	}
	if len(values) != len(t.Fields) {
		return dst, false
	}
	for i, f := range t.Fields {
		part := name
		if t.Named() {
			part += "." + f.Name
		}
		switch {
		case values[i] != nil:
			dst = w.appendElement(dst, part, f.Type, values[i])
		case f.Type.Optional():
			dst = f.Type.AppendEmpty(dst)
		default:
			w.FailMissing(part)
		}
	}
	return dst, true
}

// members returns the value of each of fields in an object, or nil where it is absent or null.
func (w *cellWriter) members(name string, fields []column.Field, object jsontext.Value) []jsontext.Value {
	child := w.Child(name, object)
	values := make([]jsontext.Value, len(fields))
	for i, f := range fields {
		values[i] = child.Field(f.Name)
	}
	w.AdoptChild(name, child)
	return values
}
