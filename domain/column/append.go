package column

import (
	"encoding/binary"
	"maps"
	"math"
	"net/netip"
	"slices"

	"github.com/google/uuid"
)

// Each Append method adds one cell to dst, and may be called only for the kinds that its
// comment names. If it reports false, the value does not fit and the result is invalid.
// A Tuple has no method: its cell is those of its fields.

// begin marks a value as present.
func (t *Type) begin(dst []byte) []byte {
	if t.Nullable {
		return append(dst, 0)
	}
	return dst
}

func (t *Type) appendBits(dst []byte, bits uint64) []byte {
	dst = t.begin(dst)
	return binary.LittleEndian.AppendUint64(dst, bits)[:len(dst)+t.Size]
}

// AppendEmpty adds NULL, or else the zero value of any kind.
func (t *Type) AppendEmpty(dst []byte) []byte {
	if t.Nullable {
		return append(dst, 1)
	}
	return t.AppendZero(dst)
}

// AppendZero adds the zero value, without the byte that marks NULL. An Enum's zero is its lowest number.
func (t *Type) AppendZero(dst []byte) []byte {
	switch t.Kind {
	case Enum:
		first := slices.Min(slices.Collect(maps.Keys(t.Names)))
		return binary.LittleEndian.AppendUint64(dst, uint64(first))[:len(dst)+t.Size] //nolint:gosec // Two's complement.
	case JSON:
		return append(dst, 2, '{', '}')
	case Tuple:
		for _, f := range t.Fields {
			dst = f.Type.AppendEmpty(dst)
		}
		return dst
	default:
		return append(dst, make([]byte, max(t.Size, 1))...)
	}
}

// AppendText is for a Text, an Enum, or a JSON, whose text must be an object.
func (t *Type) AppendText(dst []byte, text string) ([]byte, bool) {
	switch {
	case t.Kind == Enum:
		for number, name := range t.Names {
			if name == text {
				return t.appendBits(dst, uint64(number)), true //nolint:gosec // Two's complement.
			}
		}
		return dst, false
	case t.Size == 0:
		return append(binary.AppendUvarint(t.begin(dst), uint64(len(text))), text...), true
	case len(text) > t.Size:
		return dst, false
	}
	return append(append(t.begin(dst), text...), make([]byte, t.Size-len(text))...), true
}

// AppendBool is for a Bool.
func (t *Type) AppendBool(dst []byte, truth bool) []byte {
	if truth {
		return append(t.begin(dst), 1)
	}
	return append(t.begin(dst), 0)
}

// AppendInt is for an Int or a Uint.
func (t *Type) AppendInt(dst []byte, n int64) ([]byte, bool) {
	if n >= 0 {
		return t.AppendUint(dst, uint64(n))
	}
	return t.appendBits(dst, uint64(n)), t.Kind == Int && uint64(^n) <= t.maxUint()>>1 //nolint:gosec // Two's complement.
}

// AppendUint is for an Int or a Uint.
func (t *Type) AppendUint(dst []byte, n uint64) ([]byte, bool) {
	return t.appendBits(dst, n), n <= t.maxUint()>>1 || t.Kind == Uint && n <= t.maxUint()
}

// AppendFloat is for a Float. It rounds, but never to infinity.
func (t *Type) AppendFloat(dst []byte, f float64) ([]byte, bool) {
	if t.Size == 8 {
		return t.appendBits(dst, math.Float64bits(f)), true
	}
	narrow := float32(f)
	return t.appendBits(dst, uint64(math.Float32bits(narrow))), math.IsInf(f, 0) == math.IsInf(float64(narrow), 0)
}

// AppendUUID is for a UUID.
func (t *Type) AppendUUID(dst []byte, id uuid.UUID) []byte {
	dst = binary.LittleEndian.AppendUint64(t.begin(dst), binary.BigEndian.Uint64(id[:8]))
	return binary.LittleEndian.AppendUint64(dst, binary.BigEndian.Uint64(id[8:]))
}

// AppendIP is for an IP. An IPv6 also holds an IPv4 address.
func (t *Type) AppendIP(dst []byte, address netip.Addr) ([]byte, bool) {
	octets := address.As16()
	if t.Size == 4 {
		return t.appendBits(dst, uint64(binary.BigEndian.Uint32(octets[12:]))), address.Is4()
	}
	return append(t.begin(dst), octets[:]...), address.IsValid() && address.Zone() == ""
}

// AppendLen begins an Array or a Map of n elements. Append them next, in a Map each after its key.
func (t *Type) AppendLen(dst []byte, n int) []byte {
	return binary.AppendUvarint(dst, uint64(n)) //nolint:gosec // A length.
}
