package event

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Code classifies a Defect. It travels in the x-dlq-error-code header.
type Code string

// The defect codes.
const (
	CodeMalformed       Code = "MALFORMED_VALUE"
	CodeMissingField    Code = "MISSING_FIELD"
	CodeWrongType       Code = "WRONG_TYPE"
	CodeInvalidField    Code = "INVALID_FIELD"
	CodeTooLarge        Code = "TOO_LARGE"
	CodeStoreRefused    Code = "STORE_REFUSED"
	CodeRefreshConflict Code = "REFRESH_CONFLICT"
	CodeDecoderPanic    Code = "DECODER_PANIC"
	CodeSkipped         Code = "SKIPPED"
)

// Defect is a fault of one event that no retry can fix. The event becomes a
// dead letter; any other error is retried.
type Defect struct {
	Code   Code
	Reason string
	// Stack is where a decoder panicked. It is for the log, and no part of the letter.
	Stack string
}

// Defectf returns a Defect with a formatted reason, which should name the field.
func Defectf(code Code, format string, args ...any) *Defect {
	return &Defect{Code: code, Reason: fmt.Sprintf(format, args...)}
}

func (d *Defect) Error() string { return string(d.Code) + ": " + d.Reason }

// Cause is the same for defects that differ only in the value that their reason quotes.
func (d *Defect) Cause() string {
	problem, _, _ := strings.Cut(d.Reason, ", not ")
	return string(d.Code) + ": " + strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, problem)
}

const (
	maxNameBytes = 4 << 10
	maxClockSkew = 24 * time.Hour
)

// CheckText returns a Defect if text, which may be nil, cannot be stored as text.
func CheckText(field string, text *string) error {
	switch {
	case text == nil:
		return nil
	case strings.IndexByte(*text, 0) >= 0:
		return Defectf(CodeInvalidField, "%s contains NUL", field)
	case !utf8.ValidString(*text):
		return Defectf(CodeInvalidField, "%s is not UTF-8", field)
	}
	return nil
}

// CheckName returns a Defect if name is blank, over 4 KiB or not text.
func CheckName(name string) error {
	switch {
	case len(name) > maxNameBytes:
		return Defectf(CodeTooLarge, "Name is %d bytes, over the limit of %d", len(name), maxNameBytes)
	case strings.TrimSpace(name) == "":
		return Defectf(CodeInvalidField, "Name is blank")
	}
	return CheckText("Name", &name)
}

// Horizon is the latest time that m may carry as a version: 24 hours after the
// earlier of its Kafka timestamp and now. A later one would beat every update
// that follows.
func Horizon(m Message, now time.Time) time.Time {
	if m.Timestamp.UnixMilli() > 0 && m.Timestamp.Before(now) {
		now = m.Timestamp
	}
	return now.Add(maxClockSkew)
}

// CheckHorizon returns a Defect if t is after the horizon.
func CheckHorizon(field string, t, horizon time.Time) error {
	if t.After(horizon) {
		return Defectf(CodeInvalidField, "%s %s is over 24 hours in the future", field, t.UTC().Format(time.RFC3339))
	}
	return nil
}

// Suspect is an event that fails alone, with an error that may be an outage. It is the value of
// a log line's "hint", which a command line words as its own command.
type Suspect struct {
	Stream string
	Origin Origin
}

func (s Suspect) String() string {
	return fmt.Sprintf("if the error is about this event alone, a Skip of %s sets it aside", s.Origin)
}

// MarshalText has a JSON log show String too.
func (s Suspect) MarshalText() ([]byte, error) { return []byte(s.String()), nil }
