package jsoncodec

import (
	"cmp"
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// fieldType reads one sort of JSON value.
type fieldType[T any] struct {
	want  string
	parse func(jsontext.Value) (T, bool)
}

var (
	textType = fieldType[string]{"text", parseText}
	intType  = fieldType[int64]{"a 64-bit integer", parseInt}
	boolType = fieldType[bool]{"true or false", parseBool}
	guidType = fieldType[uuid.UUID]{"a GUID", quoted(parseGUID)}
)

// Text returns a required string.
func (o *Object) Text(name string) string { return o.Enum(name) }

// Enum is Text for a field whose value is usually one of known, or of its Mapping's
// Enums. Such a value may come in any letter case. Another is returned as it was sent.
func (o *Object) Enum(name string, known ...string) string {
	o.notes.askedText(name)
	if value := o.required(name); value != nil {
		return o.text(name, value, known)
	}
	return ""
}

// Int returns a required integer, which may be written as a string or with a zero fraction.
func (o *Object) Int(name string) int64 { return required(o, name, intType) }

// GUID returns a required GUID, in either case, with or without braces and dashes.
func (o *Object) GUID(name string) uuid.UUID { return required(o, name, guidType) }

// Time returns a required time, in UTC. One that names no zone is in that of the Format.
func (o *Object) Time(name string) time.Time {
	if value := o.required(name); value != nil {
		return o.time(name, value).UTC()
	}
	return time.Time{}
}

// OptionalText is Text, but nil if the field is absent or null.
func (o *Object) OptionalText(name string) *string {
	o.notes.askedText(name)
	if value := o.field(name); value != nil {
		return new(o.text(name, value, nil))
	}
	return nil
}

// OptionalInt is Int, but nil if the field is absent or null.
func (o *Object) OptionalInt(name string) *int64 { return optional(o, name, intType) }

// OptionalID is OptionalInt for a reference: "", 0 and the empty GUID also mean none.
func (o *Object) OptionalID(name string) *int64 { return reference(o, name, intType) }

// OptionalGUID is GUID, but nil if the field is absent, null, "", 0 or the empty GUID.
func (o *Object) OptionalGUID(name string) *uuid.UUID { return reference(o, name, guidType) }

// OptionalTime is Time, but nil if the field is absent or null.
func (o *Object) OptionalTime(name string) *time.Time {
	if value := o.field(name); value != nil {
		return new(o.time(name, value).UTC())
	}
	return nil
}

// Flag returns a boolean, which is false if the field is absent or null.
func (o *Object) Flag(name string) bool {
	value := o.field(name)
	return value != nil && convert(o, name, value, boolType)
}

// Raw returns a field's JSON, for a type that has no getter, or nil if the field
// is absent or null. It is part of the parsed value, not a copy.
func (o *Object) Raw(name string) []byte { return o.field(name) }

func (o *Object) required(name string) jsontext.Value {
	value := o.field(name)
	if value == nil {
		o.failMissing(name)
	}
	return value
}

func (o *Object) failMissing(name string) {
	o.missing++
	o.fail(event.CodeMissingField, name, "is missing")
}

func required[T any](o *Object, name string, t fieldType[T]) (result T) {
	if value := o.required(name); value != nil {
		return convert(o, name, value, t)
	}
	return result
}

func optional[T any](o *Object, name string, t fieldType[T]) *T {
	value := o.field(name)
	if value == nil {
		return nil
	}
	return new(convert(o, name, value, t))
}

// reference is optional, for serializers that write a default in place of nothing.
func reference[T comparable](o *Object, name string, t fieldType[T]) *T {
	value := o.field(name)
	if value == nil {
		return nil
	}
	var none T
	if id, ok := t.parse(value); ok && id != none {
		return new(id)
	} else if !isNone(value) {
		convert(o, name, value, t)
	}
	return nil
}

func isNone(value jsontext.Value) bool {
	number, isNumber := parseInt(value)
	id, isGUID := guidType.parse(value)
	return string(value) == `""` || isNumber && number == 0 || isGUID && id == uuid.Nil
}

// lenient reads a field that a wrong type clears, and notes that it did.
func lenient[T any](o *Object, name string, get func(*Object, string) *T) *T {
	before := o.defect
	result := get(o, name)
	if o.defect == before || o.defect.Code != event.CodeWrongType {
		return result
	}
	o.defect, o.cleared = nil, cmp.Or(o.cleared, name)
	return nil
}

func convert[T any](o *Object, name string, value jsontext.Value, t fieldType[T]) T {
	result, ok := t.parse(value)
	if !ok {
		o.wrongType(name, t.want, value, "")
	}
	return result
}

func (o *Object) wrongType(name, want string, value jsontext.Value, hint string) {
	if o.notes != nil {
		o.notes.mistyped = append(o.notes.mistyped, name)
	}
	o.fail(event.CodeWrongType, name, fmt.Sprintf("must be %s, not %.60s%s", want, []byte(value), hint))
}

func (o *Object) times() timeParser {
	if o.reader == nil {
		return defaultTimes
	}
	return o.reader.times
}

func (o *Object) time(name string, value jsontext.Value) time.Time {
	times, text := o.times(), valueText(value)
	t, ok := times.parseAsWritten(string(text))
	if !ok {
		if o.wrongType(name, wantTime, value, times.hint(text)); o.notes != nil {
			o.notes.badTimes = append(o.notes.badTimes, string(text))
		}
	}
	return t
}
