package jsoncodec_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/pin-chessboard/pinsync/domain/event"
)

const (
	bom  = "\uFEFF"
	guid = "0198c0de-aaaa-7bbb-8ccc-ddddeeeeffff"
)

var (
	produced = time.Date(2025, 3, 1, 12, 0, 0, 0, time.UTC)
	ten      = time.Date(2025, 3, 1, 10, 0, 0, 0, time.UTC)

	guidSpellings = []string{guid, strings.ToUpper(guid), "{" + guid + "}", "(" + guid + ")", strings.ReplaceAll(guid, "-", "")}
	tenSpellings  = []string{
		"2025-03-01T10:00:00", "2025-03-01T10:00:00Z", "2025-03-01T10:00:00.0000000Z", "2025-03-01T10:00:00.000000000",
		"2025-03-01T13:00:00+03:00", "2025-03-01T13:00:00+0300", "2025-02-28T23:30:00-10:30",
	}
)

// TestMain leaves UTC, where a time wrongly read as local would go unnoticed.
func TestMain(m *testing.M) {
	time.Local = time.FixedZone("Yekaterinburg", 5*3600)
	m.Run()
}

// message takes the names and values of its headers in turn.
func message(value string, headers ...string) event.Message {
	m := event.Message{Topic: "t", Timestamp: produced, Value: []byte(value)}
	for i := 0; i < len(headers); i += 2 {
		m.Headers = append(m.Headers, event.Header{Name: headers[i], Value: []byte(headers[i+1])})
	}
	return m
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantDefect checks for a short reason that starts with its subject.
func wantDefect(t *testing.T, err error, code event.Code, subject string) {
	t.Helper()
	d, ok := errors.AsType[*event.Defect](err)
	if !ok || d.Code != code || !strings.HasPrefix(d.Reason, subject+" ") || len(d.Reason) > 1<<10 {
		t.Errorf("got %.300v, want %s about %s", err, code, subject)
	}
}
