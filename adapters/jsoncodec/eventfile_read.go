package jsoncodec

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"iter"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// maxLineBytes leaves room for a message of several MiB in base64.
const maxLineBytes = 16 << 20

// Line is one event of an event file.
type Line struct {
	Number  int
	Message event.Message
}

// ReadEventFile yields the events of a JSON Lines file, skipping blank lines. It
// ends at the first error, which names its line.
func ReadEventFile(r io.Reader) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
		lines.Buffer(nil, maxLineBytes)
		number := 1
		for ; lines.Scan(); number++ {
			text := bytes.TrimSpace(lines.Bytes())
			if len(text) == 0 {
				continue
			}
			m, err := parseLine(bytes.Clone(text))
			if err != nil {
				yield(Line{}, fmt.Errorf("line %d: %w", number, err))
				return
			}
			if !yield(Line{Number: number, Message: m}, nil) {
				return
			}
		}
		if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(Line{}, fmt.Errorf("line %d: longer than the limit of %d MiB", number, maxLineBytes>>20))
		} else if err != nil {
			yield(Line{}, fmt.Errorf("line %d: %w", number, err))
		}
	}
}

var (
	scalarType    = fieldType[[]byte]{"text", parseScalar}
	base64Type    = fieldType[[]byte]{"base64", quoted(parseBase64)}
	timestampType = fieldType[time.Time]{"an ISO 8601 time or Unix milliseconds", parseTimestamp}
)

func parseLine(text []byte) (event.Message, error) {
	o := parseObject("the line", text)
	m := event.Message{Topic: o.Text("topic"), Key: orZero(optional(&o, "key", scalarType)), Value: o.field("value")}
	m.Timestamp = orZero(optional(&o, "timestamp", timestampType))
	m.Headers = append(readHeaders(&o, "headers", scalarType), readHeaders(&o, "headers_base64", base64Type)...)
	for name, plain := range map[string]*[]byte{"key": &m.Key, "value": &m.Value} {
		if encoded := optional(&o, name+"_base64", base64Type); encoded != nil {
			if *plain != nil {
				o.fail(event.CodeInvalidField, name, "and "+name+"_base64 are both given")
			}
			*plain = *encoded
		}
	}
	if m.Topic == "" {
		o.fail(event.CodeMissingField, "topic", "is empty")
	}
	if m.Value == nil && o.lookup("value") == nil {
		o.fail(event.CodeMissingField, "value", `is missing; a tombstone is "value": null`)
	}
	if o.defect != nil {
		return event.Message{}, errors.New(o.defect.Reason)
	}
	return m, nil
}

func readHeaders(o *Object, name string, t fieldType[[]byte]) []event.Header {
	value := o.field(name)
	if value == nil {
		return nil
	}
	object := ParseObject(value)
	if object.defect != nil {
		o.fail(event.CodeWrongType, name, "must be an object, not "+describe(value.Kind()))
	}
	var headers []event.Header
	for _, m := range object.members() {
		header := event.Header{Name: string(m.name)}
		if m.value.Kind() != 'n' {
			header.Value = convert(o, "header "+header.Name, m.value, t)
		}
		headers = append(headers, header)
	}
	return headers
}

// parseScalar takes a number or a boolean for its text, as people write keys and versions.
func parseScalar(value jsontext.Value) ([]byte, bool) {
	if kind := value.Kind(); kind == '0' || kind == 't' || kind == 'f' {
		return value, true
	}
	return unquote(value)
}

func parseBase64(text []byte) ([]byte, bool) {
	decoded, err := base64.StdEncoding.AppendDecode([]byte{}, text)
	return decoded, err == nil
}

func parseTimestamp(value jsontext.Value) (time.Time, bool) {
	if millis, ok := parseInt(value); ok {
		return time.UnixMilli(millis).UTC(), true
	}
	return quoted(defaultTimes.parse)(value)
}

func orZero[T any](p *T) (value T) {
	if p != nil {
		return *p
	}
	return value
}
