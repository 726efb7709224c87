package layout

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/pin-chessboard/pinsync/domain/column"
)

// appendValue adds the cell of v, whose type suits t. Its error reads "must be ...".
func appendValue(dst []byte, t *column.Type, v reflect.Value) ([]byte, error) {
	if t.Nullable {
		if v.IsNil() {
			return t.AppendEmpty(dst), nil
		}
		v = v.Elem()
	}
	var fits bool
	switch t.Kind {
	case column.Array:
		return appendElements(t.AppendLen(dst, v.Len()), t, v)
	case column.Map:
		return appendEntries(t.AppendLen(dst, v.Len()), t, v)
	case column.Bool:
		return t.AppendBool(dst, v.Bool()), nil
	case column.UUID:
		if !v.CanAddr() { // as in a map
			v = addressable(v)
		}
		return t.AppendUUID(dst, uuid.UUID(v.Bytes())), nil
	case column.Text, column.Enum:
		dst, fits = t.AppendText(dst, v.String())
	case column.Float:
		dst, fits = t.AppendFloat(dst, v.Float())
	case column.Decimal:
		d, _ := reflect.TypeAssert[decimal.Decimal](v)
		// Its String would spell out the zeros of any exponent.
		number := d.Coefficient().String() + "e" + strconv.Itoa(int(d.Exponent()))
		dst, fits = t.AppendDecimal(dst, number)
		if !fits {
			v = reflect.ValueOf(number)
		}
	case column.Date, column.Time:
		at, _ := reflect.TypeAssert[time.Time](v)
		dst, fits = t.AppendTime(dst, at)
	case column.Int, column.Uint:
		if v.CanInt() {
			dst, fits = t.AppendInt(dst, v.Int())
		} else {
			dst, fits = t.AppendUint(dst, v.Uint())
		}
	default: // No field suits another kind.
	}
	if !fits {
		return dst, fmt.Errorf("must be %s, not %.60q", t.Want(), fmt.Sprint(v))
	}
	return dst, nil
}

func addressable(v reflect.Value) reflect.Value {
	held := reflect.New(v.Type()).Elem()
	held.Set(v)
	return held
}

func appendElements(dst []byte, t *column.Type, v reflect.Value) ([]byte, error) {
	for i := range v.Len() {
		var err error
		dst, err = appendValue(dst, t.Elem, v.Index(i))
		if err != nil {
			return dst, err
		}
	}
	return dst, nil
}

func appendEntries(dst []byte, t *column.Type, v reflect.Value) ([]byte, error) {
	var entries [][]byte
	for key, value := range v.Seq2() {
		entry, err := appendValue(nil, t.Key, key)
		if err == nil {
			entry, err = appendValue(entry, t.Elem, value)
		}
		if err != nil {
			return dst, err
		}
		entries = append(entries, entry)
	}
	slices.SortFunc(entries, bytes.Compare) // The same map is always stored the same.
	return append(dst, bytes.Join(entries, nil)...), nil
}

// readValue sets v, which is zero, from the next cell. It reports false if v cannot hold it.
func readValue(cells *column.Reader, t *column.Type, v reflect.Value) bool {
	if cells.Null(t) {
		return true
	}
	if t.Nullable {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	switch t.Kind {
	case column.Array, column.Map:
		return readElements(cells, t, v)
	case column.Bool:
		v.SetBool(cells.Bool())
	case column.UUID:
		id := cells.UUID()
		copy(v.Bytes(), id[:])
	case column.Text, column.Enum:
		v.SetString(cells.Text(t))
	case column.Float:
		v.SetFloat(cells.Float(t))
	case column.Decimal:
		d, err := decimal.NewFromString(string(cells.Decimal(t)))
		v.Set(reflect.ValueOf(d))
		return err == nil
	case column.Date, column.Time:
		at, _ := reflect.TypeAssert[*time.Time](v.Addr())
		*at = cells.Time(t)
	case column.Int:
		v.SetInt(cells.Int(t))
	case column.Uint:
		n := cells.Uint(t)
		if v.CanInt() {
			v.SetInt(int64(n)) //nolint:gosec // Checked below.
			return n <= math.MaxInt64
		}
		v.SetUint(n)
	default: // No field suits another kind.
		return false
	}
	return true
}

// readElements leaves an empty slice or map nil.
func readElements(cells *column.Reader, t *column.Type, v reflect.Value) bool {
	n := cells.Len()
	ok := true
	switch {
	case n == 0:
	case t.Kind == column.Array:
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := 0; i < n && ok; i++ {
			ok = readValue(cells, t.Elem, v.Index(i))
		}
	default:
		v.Set(reflect.MakeMapWithSize(v.Type(), n))
		for i := 0; i < n && ok; i++ {
			key := reflect.New(v.Type().Key()).Elem()
			value := reflect.New(v.Type().Elem()).Elem()
			ok = readValue(cells, t.Key, key) && readValue(cells, t.Elem, value)
			v.SetMapIndex(key, value)
		}
	}
	return ok
}
