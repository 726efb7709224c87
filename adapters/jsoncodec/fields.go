package jsoncodec

import (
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
	timeType = fieldType[time.Time]{"an ISO 8601 time", quoted(parseTime)}
)

// Text returns a required string.
func (o *Object) Text(name string) string { return required(o, name, textType) }

// Int returns a required integer, which may be written as a string.
func (o *Object) Int(name string) int64 { return required(o, name, intType) }

// GUID returns a required GUID, in either case, with or without braces and dashes.
func (o *Object) GUID(name string) uuid.UUID { return required(o, name, guidType) }

// Time returns a required time, in UTC. One that names no zone is taken as UTC.
func (o *Object) Time(name string) time.Time { return required(o, name, timeType) }

// OptionalText is Text, but nil if the field is absent or null.
func (o *Object) OptionalText(name string) *string { return optional(o, name, textType) }

// OptionalInt is Int, but nil if the field is absent or null.
func (o *Object) OptionalInt(name string) *int64 { return optional(o, name, intType) }

// OptionalGUID is GUID, but nil if the field is absent or null.
func (o *Object) OptionalGUID(name string) *uuid.UUID { return optional(o, name, guidType) }

// OptionalTime is Time, but nil if the field is absent or null.
func (o *Object) OptionalTime(name string) *time.Time { return optional(o, name, timeType) }

// Flag returns a boolean, which is false if the field is absent or null.
func (o *Object) Flag(name string) bool {
	value := o.field(name)
	return value != nil && convert(o, name, value, boolType)
}

// Raw returns a field's JSON, for a type that has no getter, or nil if the field
// is absent or null. It is part of the parsed value, not a copy.
func (o *Object) Raw(name string) []byte { return o.field(name) }

func required[T any](o *Object, name string, t fieldType[T]) (result T) {
	value := o.field(name)
	if value == nil {
		o.fail(event.CodeMissingField, name, "is missing")
		return result
	}
	return convert(o, name, value, t)
}

func optional[T any](o *Object, name string, t fieldType[T]) *T {
	value := o.field(name)
	if value == nil {
		return nil
	}
	return new(convert(o, name, value, t))
}

// lenient is optional, except that a wrong type reads as absent.
func lenient[T any](o *Object, name string, t fieldType[T]) *T {
	if result, ok := t.parse(o.field(name)); ok {
		return &result
	}
	return nil
}

func convert[T any](o *Object, name string, value jsontext.Value, t fieldType[T]) T {
	result, ok := t.parse(value)
	if !ok {
		o.fail(event.CodeWrongType, name, fmt.Sprintf("must be %s, not %.60s", t.want, []byte(value)))
	}
	return result
}
