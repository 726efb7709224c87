package eventfile_test

import (
	"bytes"
	"errors"
	"io"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/eventfile"
	"github.com/pin-chessboard/pinsync/domain/event"
)

func roundTrip(t *testing.T, m event.Message) event.Message {
	t.Helper()
	var file bytes.Buffer
	must(t, eventfile.WriteLine(&file, m))
	lines, err := readAll(&file)
	if err != nil || len(lines) != 1 {
		t.Fatalf("read back %d lines: %v", len(lines), err)
	}
	return lines[0].Message
}

func TestAnEventIsWrittenAsOneReadableLine(t *testing.T) {
	m := message("{\n  \"Name\": \"Казань\"\n}", "b", "2", "a", "1")
	m.Key = []byte("7")
	var file bytes.Buffer
	must(t, eventfile.WriteLine(&file, m))
	equal(t, "line", file.String(),
		`{"topic":"t","key":"7","timestamp":"2025-03-01T12:00:00Z","headers":{"a":"1","b":"2"},"value":{"Name":"Казань"}}`+"\n")
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	cases := map[string]event.Message{
		"a tombstone":                   {Topic: "t"},
		"an empty key":                  {Topic: "t", Key: []byte{}},
		"a binary key":                  {Topic: "t", Key: []byte("\xff\x00")},
		"headers":                       message(cityJSON, "a", "line\nbreak", "b", "", "c", "\xff"),
		"escapes and numbers":           message(`{"a":"\u041a\/","n":1.50e+3}`),
		"a byte-order mark":             message(bom + cityJSON),
		"a repeated field":              message(`{"a":1,"a":2}`),
		"half a surrogate":              message(`{"a":"\ud800"}`),
		"nesting at the limit":          message(nested(10_000)),
		"a timestamp of -1":             {Topic: "t", Timestamp: time.UnixMilli(-1)},
		"a timestamp in the wrong unit": {Topic: "t", Timestamp: time.UnixMilli(ten.UnixMicro())},
	}
	for name, value := range malformed {
		cases[name] = message(value)
	}
	for name, m := range cases {
		t.Run(name, func(t *testing.T) { equal(t, "message", roundTrip(t, m), m) })
	}
}

func TestTheLastOfARepeatedHeaderStillCounts(t *testing.T) {
	for _, headers := range [][]string{
		{"MessageId", "first", "MessageId", "last"},
		{"MessageId", "\xff", "MessageId", "last"},
		{"message-id", "first", "MessageId", "last"},
		{"message-id", "\xff", "MessageId", "last"},
	} {
		equal(t, headers[0], string(roundTrip(t, message(cityJSON, headers...)).Header("MessageId")), "last")
	}
}

func TestAFailedWriteIsReported(t *testing.T) {
	r, w := io.Pipe()
	must(t, r.Close())
	if err := eventfile.WriteLine(w, message(cityJSON)); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}
