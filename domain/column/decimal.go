package column

import (
	"encoding/binary"
	"math/big"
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

// AppendDecimal is for a Decimal. It takes a number such as -12.50 or 1.25E+3, and rounds it to
// the Scale, half away from zero.
func (t *Type) AppendDecimal(dst []byte, number string) ([]byte, bool) {
	digits, exponent, negative, ok := splitNumber(number)
	zeros := exponent + int64(t.Scale)
	if zeros < 0 {
		digits = round(digits, -zeros)
	}
	if zeros < 0 || digits == "" {
		zeros = 0
	}
	if !ok || int64(len(digits))+zeros > int64(t.Digits) {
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

// round drops the last digits, and adds one to the rest if those were a half or more.
func round(digits string, dropped int64) string {
	if dropped > int64(len(digits)) {
		return ""
	}
	end := len(digits) - int(dropped)
	if digits[end] < '5' {
		return digits[:end]
	}
	kept := []byte(digits[:end])
	for i := end - 1; i >= 0; i-- {
		if kept[i] != '9' {
			kept[i]++
			return string(kept)
		}
		kept[i] = '0'
	}
	return "1" + string(kept)
}

// AppendWide is for a WideInt or a WideUint. It takes an integer's digits, with any sign.
func (t *Type) AppendWide(dst []byte, digits string) ([]byte, bool) {
	const longest = 100 // Parsing takes the square of the length.
	if len(digits) > longest {
		return dst, false
	}
	n, ok := new(big.Int).SetString(digits, 10)
	if !ok {
		return dst, false
	}
	negative := n.Sign() < 0
	if negative {
		n.Not(n)
	}
	if t.Kind == WideInt && n.BitLen() >= 8*t.Size || t.Kind == WideUint && (negative || n.BitLen() > 8*t.Size) {
		return dst, false
	}
	dst = t.begin(dst)
	for _, b := range slices.Backward(n.FillBytes(make([]byte, t.Size))) {
		if negative {
			b = ^b
		}
		dst = append(dst, b)
	}
	return dst, true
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

// Number is a decimal or a wide integer, written with all the digits of its column's scale.
type Number string

// Decimal reads a Decimal, a WideInt or a WideUint.
func (r *Reader) Decimal(t *Type) Number {
	var padded [32]byte
	copy(padded[:], r.take(t.Size))
	negative := t.Kind != WideUint && padded[t.Size-1] >= 0x80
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
