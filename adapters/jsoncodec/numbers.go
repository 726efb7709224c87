package jsoncodec

import (
	"bytes"
	"fmt"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/shopspring/decimal"
)

var (
	floatType   = fieldType[float64]{"a number that a 64-bit float holds", func(v jsontext.Value) (float64, bool) { return parseFloat(v, 64) }}
	decimalType = fieldType[decimal.Decimal]{"a decimal number", parseDecimal}
)

// Bool returns a required boolean.
func (o *Object) Bool(name string) bool { return required(o, name, boolType) }

// Float returns a required number, which may be written as a string, as NaN and Infinity must be.
func (o *Object) Float(name string) float64 { return required(o, name, floatType) }

// Decimal returns a required number with all its digits. It may be written as a string.
func (o *Object) Decimal(name string) decimal.Decimal { return required(o, name, decimalType) }

// Date returns a required day, as its midnight in UTC. Of a time it takes the day as written.
func (o *Object) Date(name string) time.Time {
	value := o.required(name)
	if value == nil {
		return time.Time{}
	}
	year, month, day := o.dateOrTime(name, value).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// Integer is [Object.Int] for any integer type. A number that T cannot hold is a defect,
// where a conversion would wrap it.
func Integer[T ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64](o *Object, name string) T {
	value := o.required(name)
	if value == nil {
		return 0
	}
	if n, ok := parseInt(value); ok && n < 0 && T(n) < 0 && int64(T(n)) == n {
		return T(n)
	}
	if n, ok := parseUint(value); ok && T(n) >= 0 && uint64(T(n)) == n {
		return T(n)
	}
	o.wrongType(name, fmt.Sprintf("an integer that fits %T", T(0)), value, "")
	return 0
}

func (o *Object) dateOrTime(name string, value jsontext.Value) time.Time {
	if text := valueText(value); len(text) == len(time.DateOnly) {
		if day, err := time.ParseInLocation(time.DateOnly, string(text), o.times().zone); err == nil {
			if day.Hour() == 23 { // Its midnight fell to summer time.
				day = day.Add(time.Hour)
			}
			return day
		}
	}
	return o.time(name, value)
}

func parseUint(value jsontext.Value) (uint64, bool) {
	if n, ok := parseInt(value); ok {
		return uint64(n), n >= 0 //nolint:gosec // The sign is checked.
	}
	n, err := strconv.ParseUint(string(wholeNumber(value)), 10, 64)
	return n, err == nil
}

func parseFloat(value jsontext.Value, bits int) (float64, bool) {
	text := valueText(value)
	f, err := strconv.ParseFloat(string(text), bits)
	return f, err == nil && !bytes.ContainsAny(text, "xX_")
}

func parseDecimal(value jsontext.Value) (decimal.Decimal, bool) {
	const limit = 1000 // Far beyond any column. Arithmetic on 1e999999999 would not end.
	text := valueText(value)
	if len(text) > limit {
		return decimal.Decimal{}, false
	}
	d, err := decimal.NewFromString(string(text))
	if err != nil || d.Exponent() > limit || d.Exponent() < -limit {
		return decimal.Decimal{}, false
	}
	return d, true
}
