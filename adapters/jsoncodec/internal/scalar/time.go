package scalar

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// WantTime completes "must be" in the reason for a time that does not parse.
const WantTime = "an ISO 8601 time"

// Unix milliseconds are taken from 1973 to 2286. A number outside is more likely to
// be seconds, microseconds or ticks.
const minUnixMilli, maxUnixMilli = 1e11, 1e13

var (
	isoLayouts = [...]string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04:05 Z07:00"}
	// The only zone name that means the same everywhere is GMT.
	rfc1123Layouts = [...]string{"Mon, 2 Jan 2006 15:04:05 GMT", "Mon, 2 Jan 2006 15:04:05 -0700"}

	dotNetDate = regexp.MustCompile(`^\\?/Date\((-?\d{1,15})([+-]\d{4})?\)\\?/$`)
	// looseISO may have a space for T, no seconds, and a colon before the fraction.
	looseISO      = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d)(?:(:\d\d)(?:[.,:](\d+))?)?(.*)$`)
	ambiguousDate = regexp.MustCompile(`^\d{1,4}[./]\d{1,2}[./]\d{1,4}`)
	// .NET puts a narrow space before AM and PM.
	plainSpaces = strings.NewReplacer("\u202f", " ", "\u00a0", " ")
)

// Times reads every spelling of a time.
type Times struct {
	Layout string         // tried when no standard spelling fits
	Zone   *time.Location // of a time that names none
}

// DefaultTimes is that of the default format.
var DefaultTimes = Times{Zone: time.UTC}

// Parse returns the time in UTC.
func (p Times) Parse(text []byte) (time.Time, bool) {
	// Most times are RFC 3339, which needs no copy of the text.
	var usual time.Time
	if err := usual.UnmarshalText(text); err == nil {
		return usual.UTC(), true
	}
	t, ok := p.ParseAsWritten(string(text))
	return t.UTC(), ok
}

// ParseAsWritten leaves the time in the zone that it was written in.
func (p Times) ParseAsWritten(text string) (time.Time, bool) {
	if t, ok := parseAny(isoLayouts[:2], text, p.Zone); ok {
		return t, true
	}
	if parts := looseISO.FindStringSubmatch(text); parts != nil {
		day, clock, fraction, zone := parts[1], parts[2]+cmp.Or(parts[3], ":00"), cmp.Or(parts[4], "0"), parts[5]
		if t, ok := parseAny(isoLayouts[:], day+"T"+clock+"."+fraction+zone, p.Zone); ok {
			return t, true
		}
	}
	if millis, err := strconv.ParseInt(text, 10, 64); err == nil && minUnixMilli <= millis && millis < maxUnixMilli {
		return time.UnixMilli(millis).In(p.Zone), true
	}
	if parts := dotNetDate.FindStringSubmatch(text); parts != nil {
		millis, err := strconv.ParseInt(parts[1], 10, 64) // in UTC, whatever offset follows
		zone := p.Zone
		if offset, err := time.Parse("-0700", parts[2]); err == nil {
			_, seconds := offset.Zone()
			zone = time.FixedZone("", seconds)
		}
		return time.UnixMilli(millis).In(zone), err == nil
	}
	if t, ok := parseAny(rfc1123Layouts[:], text, time.UTC); ok || p.Layout == "" {
		return t, ok
	}
	return parseAny([]string{plainSpaces.Replace(p.Layout)}, plainSpaces.Replace(text), p.Zone)
}

// ParseDay returns the start of a day that is written without a time.
func (p Times) ParseDay(text []byte) (time.Time, bool) {
	if len(text) != len(time.DateOnly) {
		return time.Time{}, false
	}
	day, err := time.ParseInLocation(time.DateOnly, string(text), p.Zone)
	if day.Hour() == 23 { // Summer time skipped its midnight, so this is the day before.
		day = day.Add(time.Hour)
	}
	return day, err == nil
}

func parseAny(layouts []string, text string, zone *time.Location) (time.Time, bool) {
	for _, layout := range layouts {
		if t, err := time.ParseInLocation(layout, text, zone); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// Hint ends the reason of a time that does not parse.
func (p Times) Hint(text []byte) string {
	_, err := strconv.ParseInt(string(text), 10, 64)
	isNumber := err == nil
	switch {
	case p.Layout != "":
		return fmt.Sprintf("; it does not fit time_layout %q either", p.Layout)
	case isNumber:
		return "; a number must be Unix milliseconds"
	case ambiguousDate.Match(text):
		return "; a date with slashes or dots is ambiguous, so give its time_layout"
	}
	return "; another spelling needs a time_layout"
}

// CheckTimeLayout refuses a layout that cannot give one instant. An empty one is none.
func CheckTimeLayout(layout string) error {
	if layout == "" {
		return nil
	}
	if strings.Contains(layout, "MST") {
		return errors.New("a zone's abbreviation is ambiguous: write the one that the producer sends in place of MST, and set time_zone")
	}
	example := time.Date(2026, time.March, 14, 0, 0, 0, 0, time.UTC)
	if t, err := time.Parse(layout, example.Format(layout)); err != nil || !t.Equal(example) {
		return fmt.Errorf("%q does not give a year, a month and a day in Go's notation, as \"02.01.2006 15:04:05\" does", layout)
	}
	return nil
}
