package eventfile_test

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/event"
)

var namesALine = regexp.MustCompile(`^line [1-9]\d*: `)

func FuzzRead(f *testing.F) {
	for line := range goodLines {
		f.Add(bom + line + "\r\n\n" + goodLine)
	}
	for line := range badLines {
		f.Add(goodLine + "\n" + line)
	}
	f.Fuzz(func(t *testing.T, file string) {
		lines, err := readAll(strings.NewReader(file))
		if err != nil && !namesALine.MatchString(err.Error()) {
			t.Fatalf("%v names no line", err)
		}
		previous := 0
		for _, line := range lines {
			if line.Number <= previous || line.Message.Topic == "" {
				t.Fatalf("after line %d came %+v", previous, line)
			}
			previous = line.Number
			wantSameEvent(t, roundTrip(t, line.Message), line.Message)
		}
	})
}

// wantSameEvent allows for lost white space and superseded headers.
func wantSameEvent(t *testing.T, got, want event.Message) {
	t.Helper()
	for _, h := range want.Headers {
		equal(t, "header "+h.Name, string(got.Header(h.Name)), string(want.Header(h.Name)))
	}
	var compact bytes.Buffer
	if json.Compact(&compact, want.Value) == nil && bytes.Equal(got.Value, compact.Bytes()) {
		want.Value = got.Value
	}
	got.Headers, want.Headers = nil, nil
	equal(t, "message", got, want)
}
