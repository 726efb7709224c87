package jsoncodec

import (
	"bytes"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
)

// unquote returns a JSON string's text, without copying if it has no escapes.
func unquote(value jsontext.Value) ([]byte, bool) {
	if value.Kind() != '"' {
		return nil, false
	}
	if bytes.IndexByte(value, '\\') < 0 {
		return value[1 : len(value)-1], true
	}
	text, err := jsontext.AppendUnquote(nil, value)
	return text, err == nil
}

// quoted applies parse to the text of a JSON string.
func quoted[T any](parse func([]byte) (T, bool)) func(jsontext.Value) (T, bool) {
	return func(value jsontext.Value) (result T, ok bool) {
		if text, ok := unquote(value); ok {
			return parse(text)
		}
		return result, false
	}
}

func parseText(value jsontext.Value) (string, bool) {
	text, ok := unquote(value)
	return string(text), ok
}

func parseInt(value jsontext.Value) (int64, bool) {
	n, err := strconv.ParseInt(string(wholeNumber(value)), 10, 64)
	return n, err == nil
}

// wholeNumber returns a number without its quotes or a zero fraction.
func wholeNumber(value jsontext.Value) []byte {
	if text, ok := unquote(value); ok {
		value = text
	}
	if len(value) == 0 || value[len(value)-1] != '0' {
		return value
	}
	// Newtonsoft writes a whole decimal as 51.0.
	if whole, fraction, _ := bytes.Cut(value, []byte(".")); len(fraction) > 0 && len(bytes.Trim(fraction, "0")) == 0 {
		value = whole
	}
	return value
}

func parseBool(value jsontext.Value) (truth, ok bool) {
	return value.Kind() == 't', value.Kind() == 't' || value.Kind() == 'f'
}

func parseGUID(text []byte) (uuid.UUID, bool) {
	if n := len(text); n > 2 && (text[0] == '{' && text[n-1] == '}' || text[0] == '(' && text[n-1] == ')') {
		text = text[1 : n-1]
	}
	// The library takes any first and last byte of 38 for braces.
	id, err := uuid.ParseBytes(text)
	return id, err == nil && len(text) != 38
}
