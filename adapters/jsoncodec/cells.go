package jsoncodec

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// cellWriter turns an event's values into cells. After a fault, which the Object notes,
// the cells are of no use.
type cellWriter struct {
	*Object
	unknown string // as in dimension.Record
}

// append adds the cell of a value that is, or is within, the named field.
func (w *cellWriter) append(dst []byte, name string, t *column.Type, value jsontext.Value) []byte {
	fits := true
	switch t.Kind {
	case column.Array:
		elements := w.elements(name, value)
		dst = t.AppendLen(dst, len(elements))
		for _, element := range elements {
			dst = w.appendElement(dst, name, t.Elem, element)
		}
	case column.Map:
		dst = w.appendEntries(dst, name, t, w.entries(name, value))
	case column.Text, column.Enum:
		dst, fits = w.appendText(dst, name, t, value)
	case column.Bool:
		dst = t.AppendBool(dst, convert(w.Object, name, value, boolType))
	case column.UUID:
		dst = t.AppendUUID(dst, convert(w.Object, name, value, guidType))
	case column.Date, column.Time:
		dst, fits = t.AppendTime(dst, w.dateOrTime(name, value))
	case column.Int, column.Uint, column.Float, column.Decimal:
		if dst, fits = appendNumber(dst, t, value); !fits && !isNumber(value) {
			w.wrongType(name, t.Want(), value, "")
		}
	}
	if !fits {
		w.misfit(name, t, value)
	}
	return dst
}

func (w *cellWriter) appendElement(dst []byte, name string, t *column.Type, value jsontext.Value) []byte {
	if t.Nullable && (value.Kind() == 'n' || t.Kind == column.UUID && isNoGUID(value)) {
		return t.AppendEmpty(dst)
	}
	return w.append(dst, name, t, value)
}

func (w *cellWriter) appendEntries(dst []byte, name string, t *column.Type, entries []member) []byte {
	dst = t.AppendLen(dst, len(entries))
	seen := make(map[string]bool, len(entries))
	for _, entry := range entries {
		start, key := len(dst), jsontext.Value(entry.name)
		if t.Key.Kind != column.Bool || string(key) != "true" && string(key) != "false" {
			key, _ = jsontext.AppendQuote(nil, entry.name)
		}
		// A Mapping's Enums are for the values, so a key that is text is taken as it is.
		if t.Key.Kind == column.Text {
			var fits bool
			if dst, fits = t.Key.AppendText(dst, string(entry.name)); !fits {
				w.misfit(name, t.Key, key)
			}
		} else {
			dst = w.append(dst, name, t.Key, key)
		}
		if seen[string(dst[start:])] {
			w.failTwice(name, entry.name)
		}
		seen[string(dst[start:])] = true
		dst = w.appendElement(dst, name, t.Elem, entry.value)
	}
	return dst
}

func (w *cellWriter) appendText(dst []byte, name string, t *column.Type, value jsontext.Value) ([]byte, bool) {
	names := w.enumOf(name)
	if text, isText := unquote(value); isText && names == nil {
		if cell, fits := t.AppendText(dst, string(text)); fits {
			return cell, true
		}
	}
	if t.Kind == column.Enum {
		known := slices.Sorted(maps.Values(t.Names))
		// The mapping names a number, and the column spells that name.
		return t.AppendText(dst, spelling([]byte(w.text(name, value, known)), known, nil))
	}
	text := w.text(name, value, nil)
	if names != nil && w.unknown == "" && !hasValue(names, text) {
		w.unknown = text
	}
	return t.AppendText(dst, text)
}

func hasValue(names map[int64]string, text string) bool {
	for _, name := range names {
		if name == text {
			return true
		}
	}
	return false
}

func appendNumber(dst []byte, t *column.Type, value jsontext.Value) ([]byte, bool) {
	switch t.Kind {
	case column.Decimal:
		return t.AppendDecimal(dst, string(valueText(value)))
	case column.Float:
		if f, ok := parseFloat(value, 8*t.Size); ok {
			return t.AppendFloat(dst, f)
		}
	default:
		if n, ok := parseInt(value); ok {
			return t.AppendInt(dst, n)
		} else if n, ok := parseUint(value); ok {
			return t.AppendUint(dst, n)
		}
	}
	return dst, false
}

// isNumber reports whether value is a JSON number, or a string that holds one.
func isNumber(value jsontext.Value) bool {
	text := jsontext.Value(bytes.TrimPrefix(valueText(value), []byte("+")))
	return text.Kind() == '0' && text.IsValid()
}

func isNoGUID(value jsontext.Value) bool {
	if id, ok := guidType.parse(value); ok {
		return id == uuid.Nil
	}
	return isNone(value)
}

// misfit notes a value of the right sort that its column cannot hold.
func (w *cellWriter) misfit(name string, t *column.Type, value jsontext.Value) {
	w.fail(event.CodeInvalidField, name, fmt.Sprintf("must be %.200s, not %.60s", t.Want(), []byte(value)))
}
