package jsoncodec

import (
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/decode"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/scalar"
)

// Object is an event's JSON object. Its getters find a field in any letter case, with
// or without _ and -. They return a zero value for a bad one, and Err reports the first.
type Object decode.Object

// core is o with the methods that hosts do not see. The conversion costs nothing.
func (o *Object) core() *decode.Object { return (*decode.Object)(o) }

// ParseObject checks that value is one JSON object in UTF-8, and finds its fields.
func ParseObject(value []byte) Object { return Object(decode.Parse("the value", value)) }

// Err returns an *event.Defect for the first fault found so far, or nil.
func (o *Object) Err() error {
	if defect := o.core().Defect(); defect != nil {
		return defect
	}
	return nil
}

// Text returns a required string.
func (o *Object) Text(name string) string { return o.core().RequiredText(name, nil) }

// Enum is Text for a field whose value is usually one of known, or of its Mapping's
// Enums. Such a value may come in any letter case. Another is returned as it was sent.
func (o *Object) Enum(name string, known ...string) string { return o.core().RequiredText(name, known) }

// Bool returns a required boolean.
func (o *Object) Bool(name string) bool { return decode.Required(o.core(), name, scalar.Bool) }

// Flag returns a boolean, which is false if the field is absent or null.
func (o *Object) Flag(name string) bool {
	value := o.core().Field(name)
	return value != nil && decode.Convert(o.core(), name, value, scalar.Bool)
}

// Int returns a required integer, which may be written as a string or with a zero fraction.
func (o *Object) Int(name string) int64 { return decode.Required(o.core(), name, scalar.Int) }

// Integer is [Object.Int] for any integer type. A number that T cannot hold is a defect,
// where a conversion would wrap it.
func Integer[T ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64](o *Object, name string) T {
	value := o.core().RequiredField(name)
	if value == nil {
		return 0
	}
	// A number fits if the conversion keeps its sign and can be undone.
	if n, ok := scalar.ParseInt(value); ok && n < 0 && T(n) < 0 && int64(T(n)) == n {
		return T(n)
	}
	if n, ok := scalar.ParseUint(value); ok && T(n) >= 0 && uint64(T(n)) == n {
		return T(n)
	}
	o.core().FailType(name, fmt.Sprintf("an integer that fits %T", T(0)), value)
	return 0
}

// Float returns a required number, which may be written as a string, as NaN and Infinity must be.
func (o *Object) Float(name string) float64 { return decode.Required(o.core(), name, scalar.Float) }

// Decimal returns a required number with all its digits. It may be written as a string.
func (o *Object) Decimal(name string) decimal.Decimal {
	return decode.Required(o.core(), name, scalar.Decimal)
}

// GUID returns a required GUID, in either case, with or without braces and dashes.
func (o *Object) GUID(name string) uuid.UUID { return decode.Required(o.core(), name, scalar.GUID) }

// Time returns a required time, in UTC. One that names no zone is in that of the Format.
func (o *Object) Time(name string) time.Time {
	value := o.core().RequiredField(name)
	if value == nil {
		return time.Time{}
	}
	return o.core().AsTime(name, value).UTC()
}

// Date returns a required day, as its midnight in UTC. Of a time it takes the day as written.
func (o *Object) Date(name string) time.Time {
	value := o.core().RequiredField(name)
	if value == nil {
		return time.Time{}
	}
	year, month, day := o.core().AsDateOrTime(name, value).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// OptionalText is Text, but nil if the field is absent or null.
func (o *Object) OptionalText(name string) *string {
	o.core().NoteText(name)
	value := o.core().Field(name)
	if value == nil {
		return nil
	}
	return new(o.core().AsText(name, value, nil))
}

// OptionalInt is Int, but nil if the field is absent or null.
func (o *Object) OptionalInt(name string) *int64 { return decode.Optional(o.core(), name, scalar.Int) }

// OptionalID is OptionalInt for a reference: "", 0 and the empty GUID also mean none.
func (o *Object) OptionalID(name string) *int64 { return decode.Reference(o.core(), name, scalar.Int) }

// OptionalGUID is GUID, but nil if the field is absent, null, "", 0 or the empty GUID.
func (o *Object) OptionalGUID(name string) *uuid.UUID {
	return decode.Reference(o.core(), name, scalar.GUID)
}

// OptionalTime is Time, but nil if the field is absent or null.
func (o *Object) OptionalTime(name string) *time.Time {
	value := o.core().Field(name)
	if value == nil {
		return nil
	}
	return new(o.core().AsTime(name, value).UTC())
}

// Raw returns a field's JSON, for a type that has no getter, or nil if the field
// is absent or null. It is part of the parsed value, not a copy.
func (o *Object) Raw(name string) []byte { return o.core().Field(name) }
