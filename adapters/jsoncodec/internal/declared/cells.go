package declared

import (
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/decode"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/scalar"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// cellWriter turns an event's values into cells. After a fault, which the Object notes,
// the cells are of no use.
type cellWriter struct {
	*decode.Object
	unknown string // as in dimension.Record
	// zones has the types whose times are not in the zone of the Format.
	zones map[*column.Type]*time.Location
}

var (
	null = jsontext.Value("null")
	zero = jsontext.Value("0")
	one  = jsontext.Value("1")
)

// append adds the cell of a value that is, or is within, the named field.
func (w *cellWriter) append(dst []byte, name string, t *column.Type, value jsontext.Value) []byte {
	fits := true
	switch t.Kind {
	case column.Array:
		dst = w.appendArray(dst, name, t, value)
	case column.Map:
		dst = w.appendEntries(dst, name, t, w.AsEntries(name, value))
	case column.Tuple:
		dst, fits = w.appendTuple(dst, name, t, value)
	case column.JSON:
		dst = w.appendDocument(dst, name, t, value)
	case column.Text, column.Enum:
		dst, fits = w.appendText(dst, name, t, value)
	case column.Bool:
		truth := value.Kind() == 't' || string(value) == "1"
		if !truth && value.Kind() != 'f' && string(value) != "0" {
			w.FailType(name, t.Want(), value)
		}
		dst = t.AppendBool(dst, truth)
	case column.UUID:
		dst = t.AppendUUID(dst, decode.Convert(w.Object, name, value, scalar.GUID))
	case column.IP:
		dst, fits = t.AppendIP(dst, decode.Convert(w.Object, name, value, scalar.IP))
	case column.Date, column.Time:
		dst, fits = w.appendTime(dst, name, t, value)
	case column.Int, column.Uint, column.WideInt, column.WideUint, column.Float, column.Decimal:
		dst, fits = appendNumber(dst, t, value)
		if !fits && !scalar.IsNumber(value) {
			w.FailType(name, t.Want(), value)
		}
	}
	if !fits {
		w.failMisfit(name, t, value)
	}
	return dst
}

// isStandIn reports whether value is what .NET writes for a GUID or a time that was never set.
func (w *cellWriter) isStandIn(t *column.Type, value jsontext.Value) bool {
	switch t.Kind {
	case column.UUID:
		return scalar.IsNoGUID(value)
	case column.Date, column.Time:
		return w.isLeastTime(t, value)
	default:
		return false
	}
}

func (w *cellWriter) appendElement(dst []byte, name string, t *column.Type, value jsontext.Value) []byte {
	if (value.Kind() == 'n' || t.Nullable && w.isStandIn(t, value)) && t.Optional() {
		return t.AppendEmpty(dst)
	}
	return w.append(dst, name, t, value)
}

func (w *cellWriter) appendEntries(dst []byte, name string, t *column.Type, entries []decode.Member) []byte {
	dst = t.AppendLen(dst, len(entries))
	seen := make(map[string]bool, len(entries))
	for _, entry := range entries {
		start := len(dst)
		dst = w.appendKey(dst, name, t.Key, entry.Name)
		if seen[string(dst[start:])] {
			w.FailRepeatedKey(name, entry.Name)
		}
		seen[string(dst[start:])] = true
		dst = w.appendElement(dst, name, t.Elem, entry.Value)
	}
	return dst
}

// appendKey adds the cell of a map's key, which JSON writes as a string whatever its type.
func (w *cellWriter) appendKey(dst []byte, name string, t *column.Type, key []byte) []byte {
	if t.Kind == column.Bool && (string(key) == "true" || string(key) == "false") {
		return w.append(dst, name, t, key)
	}
	quotedKey, _ := jsontext.AppendQuote(nil, key) // It replaces what is not UTF-8.
	if t.Kind != column.Text {
		return w.append(dst, name, t, quotedKey)
	}
	// A Mapping's Enums are for the values, so a key that is text is taken as it is.
	dst, fits := t.AppendText(dst, string(key))
	if !fits {
		w.failMisfit(name, t, quotedKey)
	}
	return dst
}

func (w *cellWriter) appendText(dst []byte, name string, t *column.Type, value jsontext.Value) ([]byte, bool) {
	names := w.EnumOf(name)
	if text, isText := scalar.Unquote(value); isText && names == nil {
		if cell, fits := t.AppendText(dst, string(text)); fits {
			return cell, true
		}
	}
	if kind := value.Kind(); names == nil && t.Size == 0 && kind != '"' && kind != 'n' {
		return t.AppendText(dst, string(value))
	}
	if t.Kind == column.Enum {
		if number, ok := scalar.ParseInt(value); ok && names == nil && t.Names[number] != "" {
			return t.AppendText(dst, t.Names[number])
		}
		known := slices.Sorted(maps.Values(t.Names))
		// The mapping names a number, and the column spells that name.
		return t.AppendText(dst, decode.Respell([]byte(w.AsText(name, value, known)), known, nil))
	}
	text := w.AsText(name, value, nil)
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
	switch value.Kind() {
	case 't':
		value = one
	case 'f':
		value = zero
	default:
	}
	switch t.Kind {
	case column.Decimal:
		return t.AppendDecimal(dst, string(scalar.Content(value)))
	case column.WideInt, column.WideUint:
		return t.AppendWide(dst, string(scalar.WholeNumber(value)))
	case column.Float:
		if f, ok := scalar.ParseFloat(value, 8*t.Size); ok {
			return t.AppendFloat(dst, f)
		}
	default:
		if n, ok := scalar.ParseInt(value); ok {
			return t.AppendInt(dst, n)
		}
		if n, ok := scalar.ParseUint(value); ok {
			return t.AppendUint(dst, n)
		}
	}
	return dst, false
}

// failMisfit notes a value of the right sort that its column cannot hold.
func (w *cellWriter) failMisfit(name string, t *column.Type, value jsontext.Value) {
	w.Failf(event.CodeInvalidField, name, "must be %.200s, not %.60s", t.Want(), []byte(value))
}
