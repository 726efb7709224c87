package event_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
)

func TestANameIsTextOfUpTo4KiBAndNotBlank(t *testing.T) {
	for name, want := range map[string]string{
		" Казань ":                "<nil>",
		strings.Repeat("a", 4096): "<nil>",
		strings.Repeat("a", 4097): "TOO_LARGE: Name is 4097 bytes, over the limit of 4096",
		"":                        "INVALID_FIELD: Name is blank",
		" \r\n\u2003":             "INVALID_FIELD: Name is blank",
		"\x00":                    "INVALID_FIELD: Name contains NUL",
		"a\xff":                   "INVALID_FIELD: Name is not UTF-8",
	} {
		equal(t, fmt.Sprintf("%.10q", name), fmt.Sprint(event.CheckName(name)), want)
	}
}

func TestTheHorizonIsADayAfterTheEarlierOfTimestampAndClock(t *testing.T) {
	now := time.Date(2025, 3, 10, 12, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct{ timestamp, want time.Time }{
		"an old record":        {now.AddDate(0, 0, -7), now.AddDate(0, 0, -6)},
		"a producer ahead":     {now.AddDate(1, 0, 0), now.AddDate(0, 0, 1)},
		"no timestamp":         {time.Time{}, now.AddDate(0, 0, 1)},
		"Kafka's no timestamp": {time.UnixMilli(-1), now.AddDate(0, 0, 1)},
		"a timestamp of 0":     {time.UnixMilli(0), now.AddDate(0, 0, 1)},
	} {
		equal(t, name, event.Horizon(event.Message{Timestamp: c.timestamp}, now), c.want)
	}
}

func TestTheHorizonItselfIsAllowed(t *testing.T) {
	horizon := time.Date(2025, 3, 10, 12, 0, 0, 0, time.UTC)
	equal(t, "at it", event.CheckHorizon("At", horizon, horizon), nil)
	equal(t, "past it", fmt.Sprint(event.CheckHorizon("At", horizon.Add(1), horizon)),
		"INVALID_FIELD: At 2025-03-10T12:00:00Z is over 24 hours in the future")
}
