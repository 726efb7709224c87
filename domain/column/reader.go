package column

import (
	"bytes"
	"encoding/binary"
	"math"
	"net/netip"
	"strconv"

	"github.com/google/uuid"
)

// Reader decodes cells. Call Null before reading each value. Past the end, it returns zeros.
type Reader struct {
	rest  []byte
	short bool
}

// NewReader returns a Reader of cells.
func NewReader(cells []byte) Reader { return Reader{rest: cells} }

// Rest returns what has not been read.
func (r *Reader) Rest() []byte { return r.rest }

// Done reports whether exactly the cells were read, no more and no less.
func (r *Reader) Done() bool { return len(r.rest) == 0 && !r.short }

func (r *Reader) take(n int) (taken []byte) {
	if n > len(r.rest) {
		r.rest = nil
		r.short = true
		return nil
	}
	taken, r.rest = r.rest[:n], r.rest[n:]
	return taken
}

// Null reports whether the next cell is NULL. If it is, the cell has no value left to read.
func (r *Reader) Null(t *Type) bool { return t.Nullable && r.Bool() }

// Bool reads a Bool.
func (r *Reader) Bool() bool {
	b := r.take(1)
	return len(b) == 1 && b[0] != 0
}

// Len reads the length of an Array or a Map.
func (r *Reader) Len() int {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 || n > uint64(len(r.rest)) { // No element is shorter than a byte.
		r.rest = nil
		r.short = true
		return 0
	}
	r.rest = r.rest[size:]
	return int(n) //nolint:gosec // Checked above.
}

// Uint reads a Uint.
func (r *Reader) Uint(t *Type) uint64 {
	var padded [8]byte
	copy(padded[:], r.take(t.Size))
	return binary.LittleEndian.Uint64(padded[:])
}

// Int reads an Int.
func (r *Reader) Int(t *Type) int64 {
	unused := 64 - 8*t.Size
	return int64(r.Uint(t)<<unused) >> unused //nolint:gosec // Two's complement.
}

// Float reads a Float.
func (r *Reader) Float(t *Type) float64 {
	if t.Size == 4 {
		return float64(math.Float32frombits(uint32(r.Uint(t)))) //nolint:gosec // 32 bits.
	}
	return math.Float64frombits(r.Uint(t))
}

// Text reads a Text without its padding, an Enum or a JSON.
func (r *Reader) Text(t *Type) string {
	switch {
	case t.Kind == Enum:
		number := r.Int(t)
		if name, known := t.Names[number]; known {
			return name
		}
		return strconv.FormatInt(number, 10)
	case t.Size > 0:
		return string(bytes.TrimRight(r.take(t.Size), "\x00"))
	}
	return string(r.take(r.Len()))
}

// UUID reads a UUID.
func (r *Reader) UUID() (id uuid.UUID) {
	copy(id[:], r.take(len(id)))
	binary.BigEndian.PutUint64(id[:8], binary.LittleEndian.Uint64(id[:8]))
	binary.BigEndian.PutUint64(id[8:], binary.LittleEndian.Uint64(id[8:]))
	return id
}

// IP reads an IP.
func (r *Reader) IP(t *Type) netip.Addr {
	var octets [16]byte
	copy(octets[:], r.take(t.Size))
	if t.Size == 4 {
		return netip.AddrFrom4([4]byte{octets[3], octets[2], octets[1], octets[0]})
	}
	return netip.AddrFrom16(octets)
}

// Document is the text of a JSON.
type Document string

// MarshalJSON returns d as it is.
func (d Document) MarshalJSON() ([]byte, error) { return []byte(d), nil }

// Raw reads a value of any kind, and returns its bytes.
func (r *Reader) Raw(t *Type) []byte {
	start := r.rest
	switch {
	case t.Size > 0:
		r.take(t.Size)
	case t.Kind == Text, t.Kind == JSON:
		r.take(r.Len())
	case t.Kind == Tuple:
		for _, f := range t.Fields {
			r.Skip(f.Type)
		}
	default:
		for range r.Len() {
			if t.Key != nil {
				r.Skip(t.Key)
			}
			r.Skip(t.Elem)
		}
	}
	return start[:len(start)-len(r.rest)]
}

// Skip passes a whole cell, NULL or not.
func (r *Reader) Skip(t *Type) {
	if !r.Null(t) {
		r.Raw(t)
	}
}

// Value reads a whole cell as nil, a string, bool, int64, uint64, float32, float64, Number,
// uuid.UUID, time.Time, netip.Addr, Document, []any or map[any]any. A Tuple is a map if it is Named.
func (r *Reader) Value(t *Type) any {
	if r.Null(t) {
		return nil
	}
	switch t.Kind {
	case Text, Enum:
		return r.Text(t)
	case Bool:
		return r.Bool()
	case Int:
		return r.Int(t)
	case Uint:
		return r.Uint(t)
	case Float:
		if t.Size == 4 {
			return float32(r.Float(t))
		}
		return r.Float(t)
	case Decimal, WideInt, WideUint:
		return r.Decimal(t)
	case IP:
		return r.IP(t)
	case JSON:
		return Document(r.Text(t))
	case Tuple:
		return r.tuple(t)
	case UUID:
		return r.UUID()
	case Date, Time:
		return r.Time(t)
	case Array:
		list := make([]any, r.Len())
		for i := range list {
			list[i] = r.Value(t.Elem)
		}
		return list
	default:
		entries := map[any]any{}
		for range r.Len() {
			key := r.Value(t.Key)
			entries[key] = r.Value(t.Elem)
		}
		return entries
	}
}

func (r *Reader) tuple(t *Type) any {
	list := make([]any, len(t.Fields))
	byName := map[any]any{}
	for i, f := range t.Fields {
		list[i] = r.Value(f.Type)
		byName[f.Name] = list[i]
	}
	if t.Named() {
		return byName
	}
	return list
}
