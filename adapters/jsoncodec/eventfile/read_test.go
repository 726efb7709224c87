package eventfile_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/eventfile"
	"github.com/pin-chessboard/pinsync/domain/event"
)

const goodLine = `{"topic":"t","value":{}}`

func readAll(r io.Reader) (lines []eventfile.Line, errs error) {
	for line, err := range eventfile.Read(r) {
		if errs = errors.Join(errs, err); err == nil {
			lines = append(lines, line)
		}
	}
	return lines, errs
}

func TestLineEndsAndBlankLinesDoNotMatter(t *testing.T) {
	m := event.Message{Topic: "t", Value: []byte(`{}`)}
	plain := goodLine + "\n\n" + goodLine + "\n"
	for name, file := range map[string]string{
		"plain":               plain,
		"CRLF":                strings.ReplaceAll(plain, "\n", "\r\n"),
		"no last line end":    strings.TrimSpace(plain),
		"white space":         " " + goodLine + " \n \t\n" + goodLine + "\n\n",
		"a byte-order mark":   bom + plain,
		"two files joined":    bom + goodLine + "\n\n" + bom + goodLine,
		"PowerShell's UTF-16": "\xff\xfe" + strings.Join(strings.Split(plain, ""), "\x00") + "\x00",
	} {
		got, err := readAll(iotest.OneByteReader(strings.NewReader(file)))
		equal(t, name, err, nil)
		equal(t, name, got, []eventfile.Line{{Number: 1, Message: m}, {Number: 3, Message: m}})
	}
}

var goodLines = map[string]event.Message{
	`{"topic":"t","value":null}`:                                         {},
	`{"Topic":"t","Key":"к","Value":{"Id": 1}}`:                          {Key: []byte("к"), Value: []byte(`{"Id": 1}`)},
	`{"topic":"t","key":42,"value":"x"}`:                                 {Key: []byte("42"), Value: []byte(`"x"`)},
	`{"topic":"t","key_base64":"/w==","value_base64":"ewA="}`:            {Key: []byte("\xff"), Value: []byte("{\x00")},
	`{"topic":"t","value_base64":""}`:                                    {Value: []byte{}},
	`{"topic":"t","value":null,"timestamp":"2025-03-01T13:00:00+03:00"}`: {Timestamp: ten},
	`{"topic":"t","value":null,"timestamp":1740823200000}`:               {Timestamp: ten},
	`{"topic":"t","value":null,"headers":{"b":"x","a":1,"n":null},"headers_base64":{"c":"/w=="}}`: {
		Headers: append(message("", "b", "x", "a", "1").Headers, event.Header{Name: "n"}, event.Header{Name: "c", Value: []byte("\xff")}),
	},
}

func TestALineIsReadAsAMessage(t *testing.T) {
	for line, want := range goodLines {
		want.Topic = "t"
		got, err := readAll(strings.NewReader(line))
		must(t, err)
		equal(t, line, got, []eventfile.Line{{Number: 1, Message: want}})
	}
}

var badLines = map[string]string{
	`topic=t`:                 "the line is not a JSON object",
	`[]`:                      "the line is not a JSON object",
	"{\"topic\":\"\xff\"}":    "the line is not UTF-8",
	`{"value":{}}`:            "topic is missing",
	`{"topic":"","value":{}}`: "topic is empty",
	`{"topic":"t"}`:           "value is missing",
	`{"topic":"t","value":{},"value_base64":""}`:          "value and value_base64 are both given",
	`{"topic":"t","value":{},"key":"","key_base64":""}`:   "key and key_base64 are both given",
	`{"topic":"t","value_base64":"!"}`:                    "value_base64 must be base64",
	`{"topic":"t","value":{},"key":{}}`:                   "key must be text",
	`{"topic":"t","value":{},"timestamp":"noon"}`:         "timestamp must be an ISO 8601 time",
	`{"topic":"t","value":{},"headers":[]}`:               "headers must be an object, not an array",
	`{"topic":"t","value":{},"headers":{"a":[]}}`:         "header a must be text",
	`{"topic":"t","value":{},"headers_base64":{"a":"!"}}`: "header a must be base64",
}

func wantStopAtLine3(t *testing.T, third io.Reader, problem string) {
	t.Helper()
	lines, err := readAll(io.MultiReader(strings.NewReader(goodLine+"\r\n\r\n"), third, strings.NewReader("\n"+goodLine)))
	if len(lines) != 1 || !strings.HasPrefix(fmt.Sprint(err), "line 3: "+problem) || len(err.Error()) > 300 {
		t.Errorf("got %d lines and %.300v, want 1 and line 3: %s", len(lines), err, problem)
	}
}

func TestReadingEndsAtABadLineAndNamesIt(t *testing.T) {
	for line, problem := range badLines {
		wantStopAtLine3(t, strings.NewReader(line), problem)
	}
	wantStopAtLine3(t, strings.NewReader(`{"topic":"t","value":`+nested(10_000)+`}`), "the line is not a JSON object")
	wantStopAtLine3(t, iotest.ErrReader(io.ErrClosedPipe), io.ErrClosedPipe.Error())
}

func TestALineMayBeUpTo16MiB(t *testing.T) {
	padded := func(size int) io.Reader {
		return strings.NewReader(goodLine + strings.Repeat(" ", size-len(goodLine)-1) + "\n")
	}
	_, err := readAll(padded(16 << 20))
	must(t, err)
	wantStopAtLine3(t, padded(16<<20+1), "longer than the limit of 16 MiB")
}

func TestReadingStopsWhenAsked(t *testing.T) {
	calls := 0
	eventfile.Read(strings.NewReader(goodLine + "\n" + goodLine))(func(eventfile.Line, error) bool { calls++; return false })
	equal(t, "calls", calls, 1)
}
