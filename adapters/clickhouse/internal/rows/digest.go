package rows

import (
	"hash/maphash"
	"math"
	"sync"
	"time"

	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

// digestSeed is for this process only: a digest is never stored.
var digestSeed = maphash.MakeSeed()

var cellBuffers = sync.Pool{New: func() any { return new([]byte) }}

// Digest hashes a row's cells, except the time of its stamp, so what a column rounds or pads
// does not count. NULL differs from an empty value. A map has no order, all NaNs are equal,
// and so are 0 and -0. Of a column in omitted it hashes only that it holds its default, if it does.
func Digest[R any](rowType RowType[R], s *Shape, row *R, omitted dimension.ColumnSet) uint64 {
	buffer := cellBuffers.Get().(*[]byte) //nolint:forcetypeassert // The pool holds nothing else.
	defer cellBuffers.Put(buffer)
	timeless := *row
	s = rowType.ShapeOf(s, &timeless)
	*rowType.StampTime(&timeless) = time.Unix(0, 0)
	omitted &= rowType.Defaulted(&timeless)
	encoded, err := rowType.Encode((*buffer)[:0], s, &timeless)
	*buffer = encoded
	if err != nil {
		return maphash.String(digestSeed, err.Error()) // No stored row is equal to it.
	}

	var h maphash.Hash
	h.SetSeed(digestSeed)
	maphash.WriteComparable(&h, omitted)
	cells := column.NewReader(encoded)
	for i, c := range s.Columns {
		if s.Omits(omitted, i) {
			cells.Skip(c.Type)
		} else {
			hashCell(&h, c.Type, &cells)
		}
	}
	return h.Sum64()
}

func hashCell(h *maphash.Hash, t *column.Type, cells *column.Reader) {
	if cells.Null(t) {
		_ = h.WriteByte(1)
		return
	}
	_ = h.WriteByte(0)
	switch t.Kind {
	case column.Float:
		maphash.WriteComparable(h, floatBits(cells.Float(t)))
	case column.Array:
		n := cells.Len()
		maphash.WriteComparable(h, n)
		for range n {
			hashCell(h, t.Elem, cells)
		}
	case column.Tuple:
		for _, f := range t.Fields {
			hashCell(h, f.Type, cells)
		}
	case column.Map:
		var sum uint64
		for range cells.Len() {
			sum += hashEntry(t, cells)
		}
		maphash.WriteComparable(h, sum)
	default:
		_, _ = h.Write(cells.Raw(t))
	}
}

func hashEntry(t *column.Type, cells *column.Reader) uint64 {
	var h maphash.Hash
	h.SetSeed(digestSeed)
	hashCell(&h, t.Key, cells)
	hashCell(&h, t.Elem, cells)
	return h.Sum64()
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
