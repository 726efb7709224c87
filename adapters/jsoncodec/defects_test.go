package jsoncodec_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

// admit decodes and validates m, as a consumer does.
func admit(stream string, m event.Message) error {
	horizon := event.Horizon(m, produced)
	for _, kind := range handbook.Kinds() {
		if kind.String() == stream {
			r, _, err := jsoncodec.DecodeHandbook(kind, m)
			if err != nil {
				return err
			}
			return r.Validate(horizon)
		}
	}
	d, _, err := jsoncodec.DecodeDeveloper(m)
	if err != nil {
		return err
	}
	return dimension.Check(&d, horizon)
}

// with returns a good event of the stream with one field replaced, or removed if value is empty.
func with(t *testing.T, stream, field, value string) event.Message {
	t.Helper()
	good := everyField
	if stream == "developer" {
		good = developerJSON
	}
	var fields map[string]json.RawMessage
	must(t, json.Unmarshal([]byte(good), &fields))
	if fields[field] = json.RawMessage(value); value == "" {
		delete(fields, field)
	}
	text, err := json.Marshal(fields)
	must(t, err)
	return message(string(text))
}

var malformed = map[string]string{
	"zero bytes": "", "white space": " \n", "a lone byte-order mark": bom,
	"null": "null", "a boolean": "true", "a number": "1", "a string": `"{}"`, "an array": "[" + cityJSON + "]",
	"XML": "<City/>", "cut short": cityJSON[:20], "no closing brace": cityJSON[:len(cityJSON)-1],
	"a trailing comma": `{"Id":1,}`, "no colon": `{"Id" 1}`, "two objects": cityJSON + cityJSON,
	"Windows-1251": "{\"Name\":\"\xca\xe0\xe7\"}", "UTF-16": "\xff\xfe{\x00}\x00", "a raw NUL": "{\"Name\":\"\x00\"}",
}

func TestAValueMustBeOneJSONObjectInUTF8(t *testing.T) {
	for name, value := range malformed {
		t.Run(name, func(t *testing.T) {
			wantDefect(t, admit("city", message(value)), event.CodeMalformed, "the value")
			wantDefect(t, admit("developer", message(value)), event.CodeMalformed, "the value")
		})
	}
}

func TestNestingIsLimitedTo10000(t *testing.T) {
	must(t, admit("city", message(`{"Extra":`+nested(9_999)+","+cityJSON[1:])))
	for _, extra := range []string{nested(10_000), strings.Repeat("[", 1<<20), strings.Repeat(`{"a":`, 1<<17)} {
		wantDefect(t, admit("city", message(`{"Extra":`+extra+","+cityJSON[1:])), event.CodeMalformed, "the value")
	}
}

func TestARequiredFieldMayBeNeitherAbsentNorNull(t *testing.T) {
	for stream, fields := range map[string][]string{
		"country":   {"Id", "Name", "ReplicaVersion"},
		"region":    {"Id", "Name", "LastEventAt"},
		"city":      {"Id", "Name", "ReplicaVersion"},
		"currency":  {"Id", "Name", "ReplicaVersion"},
		"developer": {"Id", "Name", "Status", "Version"},
	} {
		t.Run(stream, func(t *testing.T) {
			wantDefect(t, admit(stream, message(`{}`)), event.CodeMissingField, "Id")
			for _, field := range fields {
				wantDefect(t, admit(stream, with(t, stream, field, "")), event.CodeMissingField, field)
				wantDefect(t, admit(stream, with(t, stream, field, "null")), event.CodeMissingField, field)
			}
		})
	}
}

func TestABadFieldIsNamed(t *testing.T) {
	huge := `"` + strings.Repeat("я", 1<<18) + `"`
	for _, c := range []struct {
		code          event.Code
		stream, field string
		values        []string
	}{
		{event.CodeWrongType, "city", "Id", []string{`"x"`, `""`, `1.5`, `true`, `[1]`, `9223372036854775808`, huge}},
		{event.CodeWrongType, "city", "Name", []string{`1`, `{}`, `"\ud800"`}},
		{event.CodeWrongType, "city", "ReplicaVersion", []string{`"v2"`}},
		{event.CodeWrongType, "city", "IsArchived", []string{`1`, `"true"`}},
		{event.CodeWrongType, "city", "RegionId", []string{`{"Id":1}`}},
		{event.CodeWrongType, "region", "CountryId", []string{`"RU"`}},
		{event.CodeWrongType, "region", "LastEventAt", []string{`1740823200`, `"01.03.2025"`, `"2025-02-30T10:00:00Z"`}},
		{event.CodeWrongType, "currency", "Code", []string{`643`}},
		{event.CodeWrongType, "currency", "Symbol", []string{`false`}},
		{event.CodeWrongType, "developer", "Id", []string{`7`, `"7"`, `"x` + guid + `x"`, `"{` + guid + `)"`}},
		{event.CodeWrongType, "developer", "LogoFileId", []string{`"none"`}},
		{event.CodeWrongType, "developer", "LegalName", []string{`[]`}},
		{event.CodeWrongType, "developer", "Status", []string{`1`}},
		{event.CodeWrongType, "developer", "Version", []string{`1.5`}},
		{event.CodeInvalidField, "city", "Id", []string{`0`, `-1`, `"0"`}},
		{event.CodeInvalidField, "city", "Name", []string{`""`, `" \t"`, `"\u0000"`, `"A\u0000B"`}},
		{event.CodeInvalidField, "currency", "Symbol", []string{`"\u0000"`}},
		{event.CodeInvalidField, "region", "LastEventAt", []string{`"2025-03-02T12:00:00.0000001Z"`, `"9999-12-31T23:59:59.9999999"`}},
		{event.CodeInvalidField, "developer", "Id", []string{`"00000000-0000-0000-0000-000000000000"`}},
		{event.CodeInvalidField, "developer", "Name", []string{`" "`, `"\u0000"`}},
		{event.CodeTooLarge, "city", "Name", []string{`"` + strings.Repeat("a", 4097) + `"`, huge}},
		{event.CodeTooLarge, "developer", "Name", []string{huge}},
	} {
		for _, value := range c.values {
			t.Run(fmt.Sprintf("%s %s %.20s", c.stream, c.field, value), func(t *testing.T) {
				wantDefect(t, admit(c.stream, with(t, c.stream, c.field, value)), c.code, c.field)
			})
		}
	}
}

func TestAFieldMayNotHaveTwoValues(t *testing.T) {
	for _, other := range []string{`"Name":"Other"`, `"name":"Other"`, `"Name":null`} {
		wantDefect(t, admit("city", message("{"+other+","+cityJSON[1:])), event.CodeInvalidField, "Name")
	}
}

func TestADevelopersEventTimeMustParseAndBePlausible(t *testing.T) {
	for _, at := range []string{"0001-01-01T00:00:00", "1969-12-31T23:59:59Z", "2200-01-01T00:00:00Z", "9999-12-31T23:59:59.9999999Z"} {
		wantDefect(t, admit("developer", message(developerJSON, "CreatedAt", at)), event.CodeInvalidField, "CreatedAt")
	}
	m := message(developerJSON, "CreatedAt", "yesterday", "OccurredAt", tenSpellings[0])
	wantDefect(t, admit("developer", m), event.CodeInvalidField, "header CreatedAt")
	m = message(developerJSON, "OccurredAt", strings.Repeat("\xff", 1<<16))
	wantDefect(t, admit("developer", m), event.CodeInvalidField, "header OccurredAt")
}
