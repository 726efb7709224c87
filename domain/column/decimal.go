package column

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// wide is an integer of 256 bits in two's complement, with the low word first.
type wide [4]uint64

func (w *wide) pushDigit(digit uint64) {
	for i := range w {
		high, low := bits.Mul64(w[i], 10)
		w[i], digit = bits.Add64(low, digit, 0)
		digit += high
	}
}

func (w *wide) popDigit() (digit uint64) {
	for i := len(w) - 1; i >= 0; i-- {
		w[i], digit = bits.Div64(digit, w[i], 10)
	}
	return digit
}

func (w *wide) negate() {
	var borrow uint64
	for i := range w {
		w[i], borrow = bits.Sub64(0, w[i], borrow)
	}
}

// AppendDecimal is for a Decimal. It takes a number such as -12.50 or 1.25E+3, and drops
// no digit but zeros.
func (t *Type) AppendDecimal(dst []byte, number string) ([]byte, bool) {
	digits, exponent, negative, ok := splitNumber(number)
	zeros := exponent + int64(t.Scale)
	if digits == "" {
		zeros = 0
	}
	if !ok || zeros < 0 || int64(len(digits))+zeros > int64(t.Digits) {
		return dst, false
	}
	var w wide
	for _, digit := range []byte(digits) {
		w.pushDigit(uint64(digit - '0'))
	}
	for range zeros {
		w.pushDigit(0)
	}
	if negative {
		w.negate()
	}
	dst = t.begin(dst)
	end := len(dst) + t.Size
	for i := 0; len(dst) < end; i++ {
		dst = binary.LittleEndian.AppendUint64(dst, w[i])
	}
	return dst[:end], true
}

// splitNumber returns the digits of a number, with no zero at either end, and their power of ten.
func splitNumber(number string) (digits string, exponent int64, negative, ok bool) {
	if i := strings.IndexAny(number, "eE"); i >= 0 {
		var err error
		exponent, err = strconv.ParseInt(number[i+1:], 10, 32)
		if err != nil {
			return "", 0, false, false
		}
		number = number[:i]
	}
	number, negative = strings.CutPrefix(number, "-")
	if !negative {
		number = strings.TrimPrefix(number, "+")
	}
	whole, fraction, _ := strings.Cut(number, ".")
	all := whole + fraction
	digits = strings.TrimRight(all, "0")
	exponent += int64(len(all) - len(digits) - len(fraction))
	return strings.TrimLeft(digits, "0"), exponent, negative, all != "" && strings.Trim(all, "0123456789") == ""
}

// Number is a decimal, written with all the digits of its column's scale.
type Number string

// Decimal reads a Decimal.
func (r *Reader) Decimal(t *Type) Number {
	var padded [32]byte
	copy(padded[:], r.take(t.Size))
	negative := padded[t.Size-1] >= 0x80
	for i := t.Size; negative && i < len(padded); i++ {
		padded[i] = 0xff
	}
	var w wide
	for i := range w {
		w[i] = binary.LittleEndian.Uint64(padded[8*i:])
	}
	if negative {
		w.negate()
	}
	var text []byte
	for n := 0; w != (wide{}) || n <= t.Scale; n++ {
		if n == t.Scale && n > 0 {
			text = append(text, '.')
		}
		text = append(text, "0123456789"[w.popDigit()])
	}
	if negative {
		text = append(text, '-')
	}
	slices.Reverse(text)
	return Number(text)
}
