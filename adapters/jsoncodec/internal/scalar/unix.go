package scalar

import (
	"time"

	"github.com/shopspring/decimal"
)

var (
	// maxUnixDays is above any date, and any number such as 20260301, which as seconds would pass for a day in 1970.
	maxUnixDays = decimal.New(1, 8)
	// maxUnixSeconds is in the year 5138. As milliseconds it is in 1973.
	maxUnixSeconds = decimal.New(1, 11)
	// lastDotNetSecond is the end of the year 9999, which by its size would pass for a time in 1978.
	lastDotNetSecond = decimal.New(253_402_300_799, 0)
)

// ParseUnixDay reads a number that is small enough to be days since 1970, and returns that day's start in UTC.
func ParseUnixDay(text []byte) (time.Time, bool) {
	days, ok := parseDecimal(text)
	if !ok || !days.Abs().LessThan(maxUnixDays) {
		return time.Time{}, false
	}
	return time.Unix(days.Floor().IntPart()*24*60*60, 0).UTC(), true
}

// ParseUnixTime reads seconds, milliseconds or microseconds since 1970, by the number's size.
func ParseUnixTime(text []byte) (time.Time, bool) {
	n, ok := parseDecimal(text)
	if !ok {
		return time.Time{}, false
	}
	for _, digits := range [...]int32{0, 3, 6} {
		seconds := n.Shift(-digits)
		whole := seconds.Floor()
		if seconds.Abs().LessThan(maxUnixSeconds) || whole.Equal(lastDotNetSecond) {
			return time.Unix(whole.IntPart(), seconds.Sub(whole).Shift(9).IntPart()), true
		}
	}
	return time.Time{}, false
}
