package event

import (
	"encoding/hex"
	"strings"
	"time"

	"github.com/google/uuid"
)

// Metadata is what an event's envelope says about it.
type Metadata struct {
	// MessageID identifies the event in the inbox. If it is empty, the version
	// guard alone protects against redelivery.
	MessageID string
	// Time is when the event happened.
	Time time.Time
	// TimeFromKafka says that the event has no time of its own, so Time is its record's timestamp.
	// A resend then looks later than it is.
	TimeFromKafka bool
	// UnknownContract is the declared contract version, unless that is 1 or absent.
	UnknownContract string
	Trace           Trace
	// UnknownEnum is a value of an open enumeration that has no name, or nil. The stream sets it.
	UnknownEnum *string
}

// Trace is the W3C trace context and correlation id that an event passes on to
// the events it causes.
type Trace struct {
	Parent        string
	State         string
	CorrelationID string
}

// ID returns the trace id, or "" if Parent is not a valid traceparent.
func (t Trace) ID() string {
	const length = len("00-") + 32 + len("-") + 16 + len("-01")
	p := t.Parent
	if len(p) < length || p[2] != '-' || p[35] != '-' || p[52] != '-' {
		return ""
	}
	version, trace, span, flags := p[:2], p[3:35], p[36:52], p[53:55]
	switch {
	case strings.Trim(version+trace+span+flags, "0123456789abcdef") != "",
		strings.Trim(trace, "0") == "", strings.Trim(span, "0") == "",
		version == "ff",
		len(p) > length && (version == "00" || p[length] != '-'):
		return ""
	}
	return trace
}

// OrNew fills in what t lacks, starting a trace with the id seed if need be.
func (t Trace) OrNew(seed uuid.UUID) Trace {
	id := t.ID()
	if id == "" {
		id = hex.EncodeToString(seed[:])
		t.Parent = "00-" + id + "-" + id[16:] + "-01"
		t.State = ""
	}
	if t.CorrelationID == "" {
		t.CorrelationID = id
	}
	return t
}
