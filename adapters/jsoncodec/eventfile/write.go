package eventfile

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/pin-chessboard/pinsync/domain/event"
)

type eventLine struct {
	Topic         string            `json:"topic"`
	Key           *string           `json:"key,omitzero"`
	KeyBase64     []byte            `json:"key_base64,omitzero"`
	Timestamp     jsontext.Value    `json:"timestamp,omitzero"`
	Headers       map[string]string `json:"headers,omitempty"`
	HeadersBase64 map[string][]byte `json:"headers_base64,omitempty"`
	Value         jsontext.Value    `json:"value,omitzero"`
	ValueBase64   []byte            `json:"value_base64,omitzero"`
}

// WriteLine writes m as one line of an event file. A JSON value loses its
// insignificant white space, and a repeated header all but its last value.
func WriteLine(w io.Writer, m event.Message) error {
	line := eventLine{
		Topic: m.Topic, Timestamp: formatTimestamp(m.Timestamp),
		Headers: map[string]string{}, HeadersBase64: map[string][]byte{},
	}
	if !utf8.Valid(m.Key) {
		line.KeyBase64 = m.Key
	} else if m.Key != nil {
		line.Key = new(string(m.Key))
	}
	for _, h := range m.Headers {
		if !bytes.Equal(h.Value, m.Header(h.Name)) {
			continue // superseded, perhaps under another spelling that sorts before it
		}
		name := strings.ToValidUTF8(h.Name, "\uFFFD")
		delete(line.Headers, name)
		delete(line.HeadersBase64, name)
		if utf8.Valid(h.Value) {
			line.Headers[name] = string(h.Value)
		} else {
			line.HeadersBase64[name] = h.Value
		}
	}

	// The line nests the value one level deeper, which may be one too many.
	nested := jsontext.Value("[" + string(m.Value) + "]")
	value := jsontext.Value(m.Value)
	switch {
	case m.Value == nil:
		line.Value = jsontext.Value("null")
	case value.IsValid() && nested.IsValid() && value.Kind() != 'n':
		line.Value = value
	default:
		line.ValueBase64 = m.Value
	}

	text, err := json.Marshal(&line, json.Deterministic(true), jsontext.PreserveRawStrings(true))
	if err != nil {
		return fmt.Errorf("encode the event at %s: %w", m.Origin(), err)
	}
	_, err = w.Write(append(text, '\n'))
	return err
}

// formatTimestamp falls back on Unix milliseconds for a year that RFC 3339 cannot hold.
func formatTimestamp(t time.Time) jsontext.Value {
	if t.IsZero() {
		return nil
	}
	if text, err := t.UTC().MarshalJSON(); err == nil {
		return text
	}
	return strconv.AppendInt(nil, t.UnixMilli(), 10)
}
