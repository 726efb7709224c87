// Package eventfile reads and writes event files: JSON Lines, with a message on each line.
package eventfile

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

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/decode"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/scalar"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// maxLineBytes leaves room for a message of several MiB in base64.
const maxLineBytes = 16 << 20

// Line is one event of an event file.
type Line struct {
	Number  int
	Message event.Message
}

// Read yields the events of a JSON Lines file, skipping blank lines. It
// ends at the first error, which names its line.
func Read(r io.Reader) iter.Seq2[Line, error] {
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
		err := lines.Err()
		if errors.Is(err, bufio.ErrTooLong) {
			yield(Line{}, fmt.Errorf("line %d: longer than the limit of %d MiB", number, maxLineBytes>>20))
		} else if err != nil {
			yield(Line{}, fmt.Errorf("line %d: %w", number, err))
		}
	}
}

var (
	plainType     = scalar.Type[[]byte]{Want: "text", Parse: parsePlain}
	base64Type    = scalar.Type[[]byte]{Want: "base64", Parse: scalar.Quoted(parseBase64)}
	timestampType = scalar.Type[time.Time]{Want: "an ISO 8601 time or Unix milliseconds", Parse: parseTimestamp}
)

func parseLine(text []byte) (event.Message, error) {
	o := decode.Parse("the line", text)
	m := event.Message{
		Topic:     o.RequiredText("topic", nil),
		Key:       orZero(decode.Optional(&o, "key", plainType)),
		Value:     o.Field("value"),
		Timestamp: orZero(decode.Optional(&o, "timestamp", timestampType)),
		Headers:   append(readHeaders(&o, "headers", plainType), readHeaders(&o, "headers_base64", base64Type)...),
	}
	m.Key = plainOrBase64(&o, "key", m.Key)
	m.Value = plainOrBase64(&o, "value", m.Value)
	if m.Topic == "" {
		o.Failf(event.CodeMissingField, "topic", "is empty")
	}
	if m.Value == nil && o.Lookup("value") == nil {
		o.Failf(event.CodeMissingField, "value", `is missing; a tombstone is "value": null`)
	}
	if defect := o.Defect(); defect != nil {
		return event.Message{}, errors.New(defect.Reason)
	}
	return m, nil
}

// plainOrBase64 returns plain, or the decoded field name_base64 if the line has that instead.
func plainOrBase64(o *decode.Object, name string, plain []byte) []byte {
	decoded := decode.Optional(o, name+"_base64", base64Type)
	if decoded == nil {
		return plain
	}
	if plain != nil {
		o.Failf(event.CodeInvalidField, name, "and %s_base64 are both given", name)
	}
	return *decoded
}

func readHeaders(o *decode.Object, name string, t scalar.Type[[]byte]) []event.Header {
	value := o.Field(name)
	if value == nil {
		return nil
	}
	object := decode.Parse(name, value)
	if object.Failed() {
		o.Failf(event.CodeWrongType, name, "must be an object, not %s", scalar.Describe(value.Kind()))
	}
	var headers []event.Header
	for _, m := range object.Members() {
		header := event.Header{Name: string(m.Name)}
		if m.Value.Kind() != 'n' {
			header.Value = decode.Convert(o, "header "+header.Name, m.Value, t)
		}
		headers = append(headers, header)
	}
	return headers
}

// parsePlain takes a number or a boolean for its text, as people write keys and versions.
func parsePlain(value jsontext.Value) ([]byte, bool) {
	if kind := value.Kind(); kind == '0' || kind == 't' || kind == 'f' {
		return value, true
	}
	return scalar.Unquote(value)
}

func parseBase64(text []byte) ([]byte, bool) {
	decoded, err := base64.StdEncoding.AppendDecode([]byte{}, text)
	return decoded, err == nil
}

func parseTimestamp(value jsontext.Value) (time.Time, bool) {
	if millis, ok := scalar.ParseInt(value); ok {
		return time.UnixMilli(millis).UTC(), true
	}
	return scalar.Quoted(scalar.DefaultTimes.Parse)(value)
}

func orZero[T any](p *T) (value T) {
	if p != nil {
		return *p
	}
	return value
}
