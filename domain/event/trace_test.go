package event_test

import (
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/event"
)

const (
	traceID = "4bf92f3577b34da6a3ce929d0e0e4736"
	spanID  = "00f067aa0ba902b7"
	parent  = "00-" + traceID + "-" + spanID + "-01"

	seedTraceID = "0198c0de111172228333444455556666"
	seedParent  = "00-" + seedTraceID + "-8333444455556666-01"
)

var seed = uuid.MustParse(seedTraceID)

func TestOnlyAValidTraceparentHasAnID(t *testing.T) {
	for _, valid := range []string{parent, parent[:53] + "00", "01" + parent[2:], "01" + parent[2:] + "-more"} {
		equal(t, valid, event.Trace{Parent: valid}.ID(), traceID)
	}
	for _, invalid := range []string{
		"", parent[:54], parent + "-more", "01" + parent[2:] + "more", "ff" + parent[2:],
		strings.ToUpper(parent),
		strings.ReplaceAll(parent, "-", "_"),
		strings.Replace(parent, "a3ce", "a3xe", 1),
		strings.Replace(parent, traceID, strings.Repeat("0", 32), 1),
		strings.Replace(parent, spanID, strings.Repeat("0", 16), 1),
	} {
		equal(t, invalid, event.Trace{Parent: invalid}.ID(), "")
	}
}

func TestOrNewFillsInOnlyWhatIsLacking(t *testing.T) {
	trace := func(parent, state, correlation string) event.Trace {
		return event.Trace{Parent: parent, State: state, CorrelationID: correlation}
	}
	for name, c := range map[string]struct{ given, want event.Trace }{
		"a whole trace":     {trace(parent, "a=1", "c"), trace(parent, "a=1", "c")},
		"no correlation id": {trace(parent, "a=1", ""), trace(parent, "a=1", traceID)},
		"a broken parent":   {trace("junk", "a=1", "c"), trace(seedParent, "", "c")},
		"nothing":           {event.Trace{}, trace(seedParent, "", seedTraceID)},
	} {
		equal(t, name, c.given.OrNew(seed), c.want)
	}
}
