package eventfile_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/pin-chessboard/pinsync/domain/event"
)

const (
	bom      = "\uFEFF"
	cityJSON = `{"Id":551487,"Name":"Казань","ReplicaVersion":2,"IsArchived":false,"CountryId":1,"RegionId":16}`
)

var (
	produced = time.Date(2025, 3, 1, 12, 0, 0, 0, time.UTC)
	ten      = time.Date(2025, 3, 1, 10, 0, 0, 0, time.UTC)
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

// malformed are values that no decoder takes, and that a file must still carry.
var malformed = map[string]string{
	"zero bytes": "", "white space": " \n", "a lone byte-order mark": bom,
	"null": "null", "a boolean": "true", "a number": "1", "a string": `"{}"`, "an array": "[" + cityJSON + "]",
	"XML": "<City/>", "cut short": cityJSON[:20], "no closing brace": cityJSON[:len(cityJSON)-1],
	"a trailing comma": `{"Id":1,}`, "no colon": `{"Id" 1}`, "two objects": cityJSON + cityJSON,
	"Windows-1251": "{\"Name\":\"\xca\xe0\xe7\"}", "UTF-16": "\xff\xfe{\x00}\x00", "a raw NUL": "{\"Name\":\"\x00\"}",
}
