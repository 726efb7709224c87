package jsoncodec

import (
	"bytes"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/event"
)

const (
	maxMessageIDBytes = 200
	// maxTraceBytes bounds what is copied into every event that a rename causes.
	maxTraceBytes = 512

	nilGUID = "00000000-0000-0000-0000-000000000000"
)

var headersOnly, _ = newReader(Format{}, Mapping{}, func(*Object) {}) // The zero Format is valid.

// DimensionMetadata reads the headers of a dimension's event. Its Time, which is
// the row's UpsertedAt, is CreatedAt, else OccurredAt, else the Kafka timestamp.
// That time decides which row wins, so one that does not parse is an *event.Defect.
func DimensionMetadata(m event.Message) (event.Metadata, error) {
	in := reading{reader: headersOnly, message: m}
	return in.dimensionMetadata()
}

func (in *reading) dimensionMetadata() (event.Metadata, error) {
	meta := in.metadata()
	for _, item := range [...]int{itemCreatedAt, itemOccurredAt} {
		text := in.item(item)
		if len(text) == 0 {
			continue
		}
		var ok bool
		if meta.Time, ok = in.eventTime(item, text); !ok {
			return meta, event.Defectf(event.CodeInvalidField, "%s must be %s, not %.60q%s", in.items[item], wantTime, text, in.times.hint(text))
		}
		break
	}
	return meta, nil
}

// handbookMetadata takes the first time that parses: there it decides nothing.
func (in *reading) handbookMetadata() event.Metadata {
	meta := in.metadata()
	meta.MessageID = messageID(in.text(itemMessageID, maxMessageIDBytes))
	for _, item := range [...]int{itemOccurredAt, itemCreatedAt} {
		if text := in.item(item); len(text) > 0 {
			if at, ok := in.eventTime(item, text); ok {
				meta.Time = at
				break
			}
		}
	}
	return meta
}

func (in *reading) eventTime(item int, text []byte) (time.Time, bool) {
	at, ok := in.times.parse(text)
	if notes := in.event.notes; notes != nil && ok {
		notes.timeSource = in.items[item].String()
	} else if notes != nil {
		notes.badTimes = append(notes.badTimes, string(text))
	}
	return at, ok
}

func (in *reading) metadata() event.Metadata {
	meta := event.Metadata{
		Time: in.message.Timestamp.UTC(),
		Trace: event.Trace{
			Parent:        string(in.text(itemTraceParent, maxTraceBytes)),
			State:         string(in.text(itemTraceState, maxTraceBytes)),
			CorrelationID: string(in.text(itemCorrelationID, maxTraceBytes)),
		},
	}
	if version := in.item(itemContractVersion); string(version) != "1" {
		meta.UnknownContract = string(version)
	}
	return meta
}

// item returns an item of metadata, or nothing if it is absent.
func (in *reading) item(item int) []byte {
	place := &in.items[item]
	if place.path != nil {
		return valueText(in.root().at(place.path))
	}
	if value := in.message.Header(place.header); value != nil {
		return headerText(value)
	}
	return nil
}

// headerText takes the quotes off a header whose value is a JSON string.
func headerText(value []byte) []byte {
	if value = bytes.TrimSpace(value); len(value) > 0 && value[0] == '"' {
		if text, held := heldText(value); held {
			return bytes.TrimSpace(text)
		}
	}
	return value
}

func valueText(value jsontext.Value) []byte {
	if text, ok := unquote(value); ok {
		return bytes.TrimSpace(text)
	} else if value.Kind() == 'n' {
		return nil
	}
	return value
}

// text returns nil for an item that is too long or is not text.
func (in *reading) text(item, limit int) []byte {
	value := in.item(item)
	if len(value) == 0 || len(value) > limit || !utf8.Valid(value) || bytes.IndexByte(value, 0) >= 0 {
		return nil
	}
	return value
}

func messageID(text []byte) string {
	// Most ids are GUIDs that are already written the usual way.
	if len(text) == len(nilGUID) && string(text) != nilGUID && !slices.ContainsFunc(text, isUpper) {
		return string(text)
	}
	id, isGUID := parseGUID(text)
	switch {
	case !isGUID:
		return string(text)
	case id == uuid.Nil:
		// .NET's default value: taking it for an id would drop every version but the first.
		return ""
	}
	return id.String()
}

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
