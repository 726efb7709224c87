// Package scalar reads one JSON text, number, boolean, GUID or time, in each of the ways
// that producers write it.
package scalar

import (
	"bytes"
	"net/netip"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
	"github.com/shopspring/decimal"
)

// Type reads one sort of JSON value.
type Type[T any] struct {
	// Want completes "must be" in the reason for a value that does not parse.
	Want  string
	Parse func(jsontext.Value) (T, bool)
}

// The types that a field can have.
var (
	Text    = Type[string]{"text", parseText}
	Int     = Type[int64]{"a 64-bit integer", ParseInt}
	Bool    = Type[bool]{"true or false", parseBool}
	GUID    = Type[uuid.UUID]{"a GUID", Quoted(ParseGUID)}
	Float   = Type[float64]{"a number that a 64-bit float holds", parseFloat64}
	Decimal = Type[decimal.Decimal]{"a decimal number", parseDecimal}
	IP      = Type[netip.Addr]{"an IP address", Quoted(parseIP)}
)

var byteOrderMark = []byte("\uFEFF")

// TrimBOM takes a byte order mark off the start of a message's value.
func TrimBOM(value []byte) []byte { return bytes.TrimPrefix(value, byteOrderMark) }

// Unquote returns the text of a scanned JSON string, without copying if it has no escapes.
func Unquote(value jsontext.Value) ([]byte, bool) {
	if len(value) == 0 || value[0] != '"' {
		return nil, false
	}
	if bytes.IndexByte(value, '\\') < 0 {
		return value[1 : len(value)-1], true
	}
	text, err := jsontext.AppendUnquote(nil, value)
	return text, err == nil
}

// UnquoteWhole is Unquote for bytes that have not been scanned, and may be anything.
func UnquoteWhole(value []byte) ([]byte, bool) {
	value = bytes.TrimSpace(TrimBOM(value))
	if len(value) == 0 || value[0] != '"' {
		return nil, false
	}
	text, err := jsontext.AppendUnquote(make([]byte, 0, len(value)), value)
	return text, err == nil
}

// Content returns the trimmed text of a string, nothing for null, and any other value as it is.
func Content(value jsontext.Value) []byte {
	if text, ok := Unquote(value); ok {
		return bytes.TrimSpace(text)
	}
	if value.Kind() == 'n' {
		return nil
	}
	return value
}

// HeaderContent returns a header's trimmed value, without the quotes if it is a JSON string.
func HeaderContent(value []byte) []byte {
	value = bytes.TrimSpace(value)
	if len(value) == 0 || value[0] != '"' {
		return value
	}
	if text, ok := UnquoteWhole(value); ok {
		return bytes.TrimSpace(text)
	}
	return value
}

// Quoted applies parse to the text of a JSON string.
func Quoted[T any](parse func([]byte) (T, bool)) func(jsontext.Value) (T, bool) {
	return func(value jsontext.Value) (result T, ok bool) {
		if text, ok := Unquote(value); ok {
			return parse(text)
		}
		return result, false
	}
}

func parseText(value jsontext.Value) (string, bool) {
	text, ok := Unquote(value)
	return string(text), ok
}

func parseBool(value jsontext.Value) (truth, ok bool) {
	kind := value.Kind()
	return kind == 't', kind == 't' || kind == 'f'
}

// ParseInt reads an integer, which may be written as a string or with a zero fraction.
func ParseInt(value jsontext.Value) (int64, bool) {
	n, err := strconv.ParseInt(string(WholeNumber(value)), 10, 64)
	return n, err == nil
}

// ParseUint is ParseInt for an integer that is not negative, and may need all 64 bits.
func ParseUint(value jsontext.Value) (uint64, bool) {
	if n, ok := ParseInt(value); ok {
		return uint64(n), n >= 0 //nolint:gosec // The sign is checked.
	}
	n, err := strconv.ParseUint(string(WholeNumber(value)), 10, 64)
	return n, err == nil
}

// WholeNumber returns a number without its quotes or a zero fraction.
func WholeNumber(value jsontext.Value) []byte {
	if text, ok := Unquote(value); ok {
		value = text
	}
	if len(value) == 0 || value[len(value)-1] != '0' {
		return value
	}
	// Newtonsoft writes a whole decimal as 51.0.
	whole, fraction, _ := bytes.Cut(value, []byte("."))
	if len(fraction) > 0 && len(bytes.Trim(fraction, "0")) == 0 {
		return whole
	}
	return value
}

// ParseFloat reads a number that a float of so many bits holds. It may be written as a string.
func ParseFloat(value jsontext.Value, bits int) (float64, bool) {
	text := Content(value)
	f, err := strconv.ParseFloat(string(text), bits)
	// strconv also takes Go's hexadecimal form and its underscores.
	return f, err == nil && !bytes.ContainsAny(text, "xX_")
}

func parseFloat64(value jsontext.Value) (float64, bool) { return ParseFloat(value, 64) }

func parseDecimal(value jsontext.Value) (decimal.Decimal, bool) {
	const limit = 1000 // Far beyond any column. Arithmetic on 1e999999999 would not end.
	text := Content(value)
	if len(text) > limit {
		return decimal.Decimal{}, false
	}
	d, err := decimal.NewFromString(string(text))
	if err != nil || d.Exponent() > limit || d.Exponent() < -limit {
		return decimal.Decimal{}, false
	}
	return d, true
}

// IsNumber reports whether value is a JSON number, or a string that holds one.
func IsNumber(value jsontext.Value) bool {
	text := jsontext.Value(bytes.TrimPrefix(Content(value), []byte("+")))
	return text.Kind() == '0' && text.IsValid()
}

// ParseGUID reads a GUID in either case, with or without dashes, and in braces or parentheses.
func ParseGUID(text []byte) (uuid.UUID, bool) {
	if n := len(text); n > 2 && (text[0] == '{' && text[n-1] == '}' || text[0] == '(' && text[n-1] == ')') {
		text = text[1 : n-1]
	}
	// At this length the library takes any first and last byte for braces.
	const bracedLength = 38
	id, err := uuid.ParseBytes(text)
	return id, err == nil && len(text) != bracedLength
}

func parseIP(text []byte) (netip.Addr, bool) {
	address, err := netip.ParseAddr(string(text))
	return address, err == nil
}

// IsNoReference reports whether value is what serializers write in place of a missing
// reference: "", 0 or the empty GUID.
func IsNoReference(value jsontext.Value) bool {
	number, isNumber := ParseInt(value)
	id, isGUID := GUID.Parse(value)
	return string(value) == `""` || isNumber && number == 0 || isGUID && id == uuid.Nil
}

// IsNoGUID is IsNoReference where a GUID is wanted.
func IsNoGUID(value jsontext.Value) bool {
	if id, ok := GUID.Parse(value); ok {
		return id == uuid.Nil
	}
	return IsNoReference(value)
}

// Describe names a kind of value in a reason.
func Describe(kind jsontext.Kind) string {
	switch kind {
	case 'n':
		return "null"
	case 't', 'f':
		return "a boolean"
	case '"':
		return "a string"
	case '0':
		return "a number"
	case '[':
		return "an array"
	default:
		return "an object"
	}
}
