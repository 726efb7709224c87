package declared

import (
	"bytes"
	"cmp"
	"fmt"
	"time"
	_ "time/tzdata" // A column's zone must load in an image with no zone files.

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/scalar"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

// loadZones returns the zone of each time among the columns, unless it is UTC.
func loadZones(columns []dimension.Column) (map[*column.Type]*time.Location, error) {
	zones := map[*column.Type]*time.Location{}
	for _, c := range columns {
		for _, t := range c.Type.All() {
			name := cmp.Or(t.Zone, c.Zone, "UTC")
			if t.Kind != column.Time || name == "UTC" {
				continue
			}
			zone, err := time.LoadLocation(name)
			if err != nil {
				return nil, fmt.Errorf("the column %s is in the zone %s, which pinsync does not know: set time_zone", c.Name, name)
			}
			zones[t] = zone
		}
	}
	return zones, nil
}

// .NET's least and greatest times are within a day of these, whatever their zone.
var (
	leastTime    = time.Date(1, time.January, 1, 0, 0, 0, 0, time.UTC)
	greatestTime = time.Date(9999, time.December, 31, 12, 0, 0, 0, time.UTC)
)

func isAbout(at, landmark time.Time) bool {
	const reach = 36 * 60 * 60
	distance := at.Unix() - landmark.Unix()
	return -reach < distance && distance < reach
}

func (w *cellWriter) appendTime(dst []byte, name string, t *column.Type, value jsontext.Value) ([]byte, bool) {
	at, ok := w.parseTime(t, value)
	switch {
	case !ok && value.Kind() == '0':
		return dst, false
	case !ok:
		w.FailTime(name, value)
	case isAbout(at, greatestTime):
		at = t.Last()
	}
	return t.AppendTime(dst, at)
}

func (w *cellWriter) isLeastTime(t *column.Type, value jsontext.Value) bool {
	// Every spelling has the year or the Unix time, so most values need no second parse.
	if !bytes.Contains(value, []byte("0001")) && !bytes.Contains(value, []byte("-62135")) {
		return false
	}
	at, ok := w.parseTime(t, value)
	return ok && isAbout(at, leastTime)
}

// parseTime leaves a time in the zone that it was written in.
func (w *cellWriter) parseTime(t *column.Type, value jsontext.Value) (time.Time, bool) {
	times := w.Times()
	times.Zone = cmp.Or(w.zones[t], times.Zone)
	text := scalar.Content(value)
	if value.Kind() != '0' {
		if day, ok := times.ParseDay(text); ok {
			return day, true
		}
		if at, ok := times.ParseAsWritten(string(text)); ok {
			return at, true
		}
		const basicDay = "20060102"
		if len(text) <= len(basicDay) { // So few digits in a string are no Unix time.
			day, err := time.ParseInLocation(basicDay, string(text), times.Zone)
			return day, err == nil
		}
	}
	if t.Kind == column.Date {
		if day, ok := scalar.ParseUnixDay(text); ok {
			return day, true
		}
	}
	at, ok := scalar.ParseUnixTime(text)
	return at.In(times.Zone), ok
}
