package column

import (
	"math"
	"time"
)

const (
	secondsPerDay = 24 * 60 * 60
	startOf1900   = -2_208_988_800
	startOf2300   = 10_413_792_000
)

var ticks = [...]time.Duration{1e9, 1e8, 1e7, 1e6, 1e5, 1e4, 1e3, 100, 10, 1}

// Tick is the least difference between two values of a Time.
func (t *Type) Tick() time.Duration { return ticks[t.Scale] }

// span returns the first and last instants of a Date or a Time.
func (t *Type) span() (first, last time.Time) {
	switch {
	case t.Kind == Date && t.Size == 2:
		first, last = time.Unix(0, 0), time.Unix((math.MaxUint16+1)*secondsPerDay, -1)
	case t.Kind == Time && t.Size == 4:
		first, last = time.Unix(0, 0), time.Unix(math.MaxUint32+1, -1)
	case t.Tick() == time.Nanosecond:
		first, last = time.Unix(startOf1900, 0), time.Unix(0, math.MaxInt64)
	default:
		first, last = time.Unix(startOf1900, 0), time.Unix(startOf2300, -1)
	}
	return first.UTC(), last.UTC()
}

// Last returns the last instant that a Date or a Time takes.
func (t *Type) Last() time.Time {
	_, last := t.span()
	return last
}

// AppendTime is for a Time, which drops the digits beyond its Scale, or a Date, which
// takes the day that at has in its own zone.
func (t *Type) AppendTime(dst []byte, at time.Time) ([]byte, bool) {
	count := at.Unix()*int64(time.Second/t.Tick()) + int64(at.Nanosecond())/int64(t.Tick())
	if t.Kind == Date {
		year, month, day := at.Date()
		at = time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
		count = at.Unix() / secondsPerDay
	}
	first, last := t.span()
	return t.appendBits(dst, uint64(count)), !at.Before(first) && !at.After(last) //nolint:gosec // Two's complement.
}

// Time reads a Date or a Time, in UTC.
func (r *Reader) Time(t *Type) time.Time {
	var count int64
	if t.Kind == Date && t.Size == 2 || t.Kind == Time && t.Size == 4 {
		count = int64(r.Uint(t)) //nolint:gosec // At most 32 bits.
	} else {
		count = r.Int(t)
	}
	if t.Kind == Date {
		return time.Unix(count*secondsPerDay, 0).UTC()
	}
	perSecond := int64(time.Second / t.Tick())
	return time.Unix(count/perSecond, count%perSecond*int64(t.Tick())).UTC()
}
