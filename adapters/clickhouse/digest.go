package clickhouse

import (
	"hash/maphash"
	"math"
	"reflect"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
)

// digestSeed is for this process only: a digest is never stored.
var digestSeed = maphash.MakeSeed()

// Digest implements ports.RowMapper. NULL differs from an empty value. Times are
// equal if their instants are, all NaNs are equal, and so are 0 and -0.
func (t *Table[R]) Digest(row *R) uint64 {
	var h maphash.Hash
	h.SetSeed(digestSeed)
	fields := reflect.ValueOf(row).Elem()
	for i := range t.columns {
		if c := &t.columns[i]; c.Name != columnUpsertedAt {
			hashCell(&h, c.Type, fields.FieldByIndex(c.field.Index))
		}
	}
	return h.Sum64()
}

// Restamp implements ports.RowMapper.
func (t *Table[R]) Restamp(row *R, after time.Time) {
	c, _ := t.columns.find(columnUpsertedAt) // NewTable requires it.
	reflect.ValueOf(row).Elem().FieldByIndex(c.field.Index).Set(reflect.ValueOf(after.Add(time.Nanosecond).UTC()))
}

func hashCell(h *maphash.Hash, t native.Type, cell reflect.Value) {
	if t.Nullable {
		if maphash.WriteComparable(h, cell.IsNil()); cell.IsNil() {
			return
		}
		cell = cell.Elem()
	}
	switch {
	case t.Scalar == native.String:
		maphash.WriteComparable(h, cell.Len())
		h.WriteString(cell.String())
	case t.Scalar == native.UUID:
		h.Write(cell.Bytes())
	case t.Scalar == native.Time:
		at, _ := reflect.TypeAssert[time.Time](cell)
		maphash.WriteComparable(h, [2]int64{at.Unix(), int64(at.Nanosecond())})
	case cell.CanInt():
		maphash.WriteComparable(h, cell.Int())
	case cell.CanUint():
		maphash.WriteComparable(h, cell.Uint())
	case cell.CanFloat():
		maphash.WriteComparable(h, floatBits(cell.Float()))
	default:
		maphash.WriteComparable(h, cell.Bool())
	}
}

// floatBits drops what a round trip need not keep: the sign of a zero and the
// payload of a NaN.
func floatBits(f float64) uint64 {
	switch {
	case f == 0:
		return 0
	case math.IsNaN(f):
		return math.Float64bits(math.NaN())
	default:
		return math.Float64bits(f)
	}
}
