package jsoncodec

import (
	"bytes"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/event"
)

const (
	maxMessageIDBytes = 200
	// maxTraceBytes bounds what is copied into every event that a rename causes.
	maxTraceBytes = 512
)

// DimensionMetadata reads the headers of a dimension's event. Its Time, which is
// the row's UpsertedAt, is CreatedAt, else OccurredAt, else the Kafka timestamp.
// That time decides which row wins, so one that does not parse is an *event.Defect.
func DimensionMetadata(m event.Message) (event.Metadata, error) {
	meta := metadata(m)
	for _, name := range [...]string{event.HeaderCreatedAt, event.HeaderOccurredAt} {
		text := bytes.TrimSpace(m.Header(name))
		if len(text) == 0 {
			continue
		}
		var ok bool
		if meta.Time, ok = parseTime(text); !ok {
			return meta, event.Defectf(event.CodeInvalidField, "header %s must be %s, not %.60q", name, timeType.want, text)
		}
		break
	}
	return meta, nil
}

// handbookMetadata takes the first time that parses: there it decides nothing.
func handbookMetadata(m event.Message) event.Metadata {
	meta := metadata(m)
	meta.MessageID = messageID(m)
	for _, name := range [...]string{event.HeaderOccurredAt, event.HeaderCreatedAt} {
		if text := bytes.TrimSpace(m.Header(name)); len(text) > 0 {
			if at, ok := parseTime(text); ok {
				meta.Time = at
				break
			}
		}
	}
	return meta
}

func metadata(m event.Message) event.Metadata {
	meta := event.Metadata{
		Time: m.Timestamp.UTC(),
		Trace: event.Trace{
			Parent:        string(textHeader(m, event.HeaderTraceParent, maxTraceBytes)),
			State:         string(textHeader(m, event.HeaderTraceState, maxTraceBytes)),
			CorrelationID: string(textHeader(m, event.HeaderCorrelationID, maxTraceBytes)),
		},
	}
	if version := bytes.TrimSpace(m.Header(event.HeaderContractVersion)); string(version) != "1" {
		meta.UnknownContract = string(version)
	}
	return meta
}

func messageID(m event.Message) string {
	text := textHeader(m, event.HeaderMessageID, maxMessageIDBytes)
	id, isGUID := parseGUID(text)
	switch {
	case !isGUID:
		return string(text)
	case id == uuid.Nil:
		// .NET's default value: taking it for an id would drop every event but the first.
		return ""
	}
	return id.String()
}

// textHeader returns nil for a header that is too long or is not text.
func textHeader(m event.Message, name string, limit int) []byte {
	value := m.Header(name)
	if len(value) > limit || !utf8.Valid(value) || bytes.IndexByte(value, 0) >= 0 {
		return nil
	}
	return bytes.TrimSpace(value)
}
