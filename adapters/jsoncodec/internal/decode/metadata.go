package decode

import (
	"bytes"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/jsonpath"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/scalar"
	"github.com/pin-chessboard/pinsync/domain/event"
)

const (
	maxMessageIDBytes = 200
	// MaxTraceBytes bounds what is copied into every event that a rename causes.
	MaxTraceBytes = 512

	nilGUID = "00000000-0000-0000-0000-000000000000"
)

var headersOnly, _ = NewReader(Format{}, Mapping{}, func(*Object) {}) // The zero Format is valid.

// DimensionHeaders is DimensionMetadata in the default format, whatever the value is.
func DimensionHeaders(source event.Message) (event.Metadata, error) {
	m := Message{reader: headersOnly, source: source}
	m.readHeaders()
	return m.DimensionMetadata()
}

// DimensionMetadata takes the first time that is there. That time decides which row wins,
// so one that does not parse is a defect.
func (m *Message) DimensionMetadata() (event.Metadata, error) {
	meta := m.sharedMetadata()
	for _, item := range [...]Item{CreatedAt, OccurredAt} {
		text := m.Item(item)
		if len(text) == 0 {
			continue
		}
		at, ok := m.eventTime(item, text)
		meta.Time = at
		meta.TimeFromKafka = false
		if !ok {
			return meta, event.Defectf(event.CodeInvalidField, "%s must be %s, not %.60q%s",
				m.reader.Places[item].String(), scalar.WantTime, text, m.reader.Times.Hint(text))
		}
		break
	}
	return meta, nil
}

// HandbookMetadata takes the first time that parses, since there it decides nothing.
func (m *Message) HandbookMetadata() event.Metadata {
	meta := m.sharedMetadata()
	meta.MessageID = normalMessageID(m.textItem(MessageID, maxMessageIDBytes))
	for _, item := range [...]Item{OccurredAt, CreatedAt} {
		text := m.Item(item)
		if len(text) == 0 {
			continue
		}
		if at, ok := m.eventTime(item, text); ok {
			meta.Time = at
			meta.TimeFromKafka = false
			break
		}
	}
	return meta
}

func (m *Message) sharedMetadata() event.Metadata {
	meta := event.Metadata{
		Time:          m.source.Timestamp.UTC(),
		TimeFromKafka: true,
		Trace: event.Trace{
			Parent:        string(m.textItem(TraceParent, MaxTraceBytes)),
			State:         string(m.textItem(TraceState, MaxTraceBytes)),
			CorrelationID: string(m.textItem(CorrelationID, MaxTraceBytes)),
		},
	}
	if version := m.Item(ContractVersion); string(version) != "1" {
		meta.UnknownContract = string(version)
	}
	return meta
}

func (m *Message) eventTime(item Item, text []byte) (time.Time, bool) {
	at, ok := m.reader.Times.Parse(text)
	notes := m.Event.notes
	if !ok {
		notes.badTime(text)
	} else if notes != nil {
		notes.TimeSource = m.reader.Places[item].String()
	}
	return at, ok
}

// Item returns an item of metadata, or nothing if it is absent.
func (m *Message) Item(item Item) []byte {
	place := &m.reader.Places[item]
	if place.Path != nil {
		return scalar.Content(m.root().at(place.Path))
	}
	return m.headers[item]
}

// readHeaders finds all the items that are in headers, in one pass. Of a repeated one the last counts.
func (m *Message) readHeaders() {
	for _, header := range m.source.Headers {
		hash := jsonpath.Hash(header.Name)
		for item := range m.reader.Places {
			if place := &m.reader.Places[item]; place.hash == hash && event.SameHeader(header.Name, place.Header) {
				m.headers[item] = scalar.HeaderContent(header.Value)
			}
		}
	}
}

// root is the object in which the paths of metadata start.
func (m *Message) root() *Object {
	if m.Wrapped {
		return &m.Envelope
	}
	return &m.Event
}

// textItem returns nil for an item that is too long or is not text.
func (m *Message) textItem(item Item, limit int) []byte {
	value := m.Item(item)
	if len(value) == 0 || len(value) > limit || !utf8.Valid(value) || bytes.IndexByte(value, 0) >= 0 {
		return nil
	}
	return value
}

// normalMessageID gives every spelling of a GUID the same id.
func normalMessageID(text []byte) string {
	// Most ids are GUIDs that are already written the usual way.
	if len(text) == len(nilGUID) && string(text) != nilGUID && !slices.ContainsFunc(text, isUpper) {
		return string(text)
	}
	id, isGUID := scalar.ParseGUID(text)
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
