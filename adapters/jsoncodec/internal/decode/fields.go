package decode

import (
	"bytes"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/scalar"
)

// RequiredField is Field, and notes a fault if that is nil.
func (o *Object) RequiredField(name string) jsontext.Value {
	value := o.Field(name)
	if value == nil {
		o.FailMissing(name)
	}
	return value
}

// Required reads a field that must be there.
func Required[T any](o *Object, name string, t scalar.Type[T]) (result T) {
	if value := o.RequiredField(name); value != nil {
		return Convert(o, name, value, t)
	}
	return result
}

// Optional returns nil for a field that is absent or null.
func Optional[T any](o *Object, name string, t scalar.Type[T]) *T {
	value := o.Field(name)
	if value == nil {
		return nil
	}
	return new(Convert(o, name, value, t))
}

// Reference is Optional for serializers that write a default in place of nothing.
func Reference[T comparable](o *Object, name string, t scalar.Type[T]) *T {
	value := o.Field(name)
	if value == nil {
		return nil
	}
	var none T
	id, ok := t.Parse(value)
	if ok && id != none {
		return new(id)
	}
	if !ok && !scalar.IsNoReference(value) {
		o.FailType(name, t.Want, value)
	}
	return nil
}

// Convert reads a value that is, or is within, the named field. It returns zero for one of another
// type, so that a half-read id never names a record.
func Convert[T any](o *Object, name string, value jsontext.Value, t scalar.Type[T]) T {
	result, ok := t.Parse(value)
	if !ok {
		o.FailType(name, t.Want, value)
		var zero T
		return zero
	}
	return result
}

// RequiredText reads a field that must be there with AsText.
func (o *Object) RequiredText(name string, known []string) string {
	o.NoteText(name)
	if o.notes != nil {
		o.notes.known[name] = known
	}
	if value := o.RequiredField(name); value != nil {
		return o.AsText(name, value, known)
	}
	return ""
}

// AsText reads a string or, for a field that has Enums, a number. A text that is among known
// or the Enums, in any letter case, gets their spelling.
func (o *Object) AsText(name string, value jsontext.Value, known []string) string {
	names := o.EnumOf(name)
	if names == nil && value.Kind() == '0' {
		if o.notes != nil {
			o.notes.NeedsEnums = true
		}
		o.failTypeWithHint(name, scalar.Text.Want, value, "; a number needs `enums` to give it a name")
		return ""
	}
	if names == nil && len(known) == 0 {
		return Convert(o, name, value, scalar.Text)
	}

	text, ok := enumText(value, names)
	if !ok {
		o.FailType(name, scalar.Text.Want, value)
		return ""
	}
	return Respell(text, known, names)
}

// enumText returns the name of a number, its digits if it has none, or the text of a string.
func enumText(value jsontext.Value, names map[int64]string) ([]byte, bool) {
	if names == nil {
		return scalar.Unquote(value)
	}
	number, isNumber := scalar.ParseInt(value)
	if !isNumber {
		return scalar.Unquote(value)
	}
	if name, named := names[number]; named {
		return []byte(name), true
	}
	return strconv.AppendInt(nil, number, 10), true
}

// EnumOf returns the names that the Mapping gives a field's numbers, or nil.
func (o *Object) EnumOf(name string) map[int64]string {
	if o.reader == nil || len(o.reader.enums) == 0 {
		return nil
	}
	return o.reader.enums[name]
}

// Respell returns the one of known or names that text is, in any letter case, or else text.
func Respell(text []byte, known []string, names map[int64]string) string {
	same := func(name string) bool {
		return name == string(text) || bytes.EqualFold(bytes.TrimSpace(text), []byte(name))
	}
	for _, name := range known {
		if same(name) {
			return name
		}
	}
	for _, name := range names {
		if same(name) {
			return name
		}
	}
	return string(text)
}

// AsTime reads a time, and leaves it in the zone that it was written in.
func (o *Object) AsTime(name string, value jsontext.Value) time.Time {
	t, ok := o.Times().ParseAsWritten(string(scalar.Content(value)))
	if !ok {
		o.FailTime(name, value)
	}
	return t
}

// FailTime notes that a value is no time.
func (o *Object) FailTime(name string, value jsontext.Value) {
	text := scalar.Content(value)
	o.failTypeWithHint(name, scalar.WantTime, value, o.Times().Hint(text))
	o.notes.badTime(text)
}

// AsDateOrTime is AsTime, and also takes a day for its start.
func (o *Object) AsDateOrTime(name string, value jsontext.Value) time.Time {
	if day, ok := o.Times().ParseDay(scalar.Content(value)); ok {
		return day
	}
	return o.AsTime(name, value)
}

// Times returns how the Format spells a time.
func (o *Object) Times() scalar.Times {
	if o.reader == nil {
		return scalar.DefaultTimes
	}
	return o.reader.Times
}

// AsElements reads an array. It takes nil and null for an empty one.
func (o *Object) AsElements(name string, array jsontext.Value) []jsontext.Value {
	if !o.isContainer(name, array, '[') {
		return nil
	}
	return scanElements(array)
}

// AsEntries reads an object as a map. It takes nil and null for an empty one.
func (o *Object) AsEntries(name string, object jsontext.Value) []Member {
	if !o.isContainer(name, object, '{') {
		return nil
	}
	var inner Object
	inner.parse(name, object)
	return inner.Members()
}

func (o *Object) isContainer(name string, value jsontext.Value, kind jsontext.Kind) bool {
	if value != nil && value.Kind() != 'n' && value.Kind() != kind {
		o.FailType(name, scalar.Describe(kind), value)
	}
	return value.Kind() == kind
}
