package jsoncodec_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// schemaOf takes columns such as "Name String".
func schemaOf(columns ...string) *dimension.Schema {
	schema := &dimension.Schema{Key: "Id", Version: column.Parse("Int64"), Time: column.Parse("DateTime64(3)")}
	for _, c := range columns {
		name, sqlType, _ := strings.Cut(c, " ")
		schema.Columns = append(schema.Columns, dimension.Column{Name: name, Type: column.Parse(sqlType)})
	}
	return schema
}

func eventWith(fields string) event.Message {
	return message(`{"Id":"` + guid + `","Version":1,` + fields + `}`)
}

// valuesOf returns the values that an event gives, or its defect.
func valuesOf(t *testing.T, declared jsoncodec.Declared, schema *dimension.Schema, fields string) string {
	t.Helper()
	decode, err := declared.Decoder(schema)
	must(t, err)
	record, _, err := decode(eventWith(fields))
	if defect, ok := errors.AsType[*event.Defect](err); ok {
		return string(defect.Code) + " " + defect.Reason
	}
	must(t, err)
	return strings.ReplaceAll(fmt.Sprint(schema.Values(record)), " +0000 UTC", "")
}

func wantPrefix(t *testing.T, what, got, want string) {
	t.Helper()
	if !strings.HasPrefix(got, want) {
		t.Errorf("%s: got %s, want %s", what, got, want)
	}
}

func TestAValueAsItsColumnTakesIt(t *testing.T) {
	for _, c := range []struct{ sqlType, sent, want string }{
		{"String", `{"a": [1, 2]}`, `[{"a": [1, 2]}]`},
		{"Map(String, String)", `{"a":9.50,"b":true}`, "[map[a:9.50 b:true]]"},
		{"FixedString(9)", `{}`, "WRONG_TYPE F must be text"},
		{"UInt8", `true`, "[1]"},
		{"Bool", `0`, "[false]"},
		{"Bool", `2`, "WRONG_TYPE F"},
		{"Enum8('a' = 3)", `3`, "[a]"},
		{"Decimal(9, 2)", `-2.345`, "[-2.35]"},
		{"DateTime", `1772359200`, "[2026-03-01 10:00:00]"},
		{"DateTime", `"1772359200"`, "[2026-03-01 10:00:00]"},
		{"DateTime", `"2026"`, "WRONG_TYPE F"},
		{"DateTime", `"2026-03-01T10:00"`, "[2026-03-01 10:00:00]"},
		{"DateTime64(6)", `1772359200.000001`, "[2026-03-01 10:00:00.000001]"},
		{"DateTime64(6)", `1772359200001`, "[2026-03-01 10:00:00.001]"},
		{"DateTime64(6)", `1772359200000001`, "[2026-03-01 10:00:00.000001]"},
		{"DateTime64(6)", `-0.5`, "[1969-12-31 23:59:59.5]"},
		{"DateTime64(6)", `639079560000000000`, "INVALID_FIELD F"},
		{"Date", `20513`, "[2026-03-01 00:00:00]"},
		{"Date", `1772359200`, "[2026-03-01 00:00:00]"},
		{"Date", `"20260301"`, "[2026-03-01 00:00:00]"},
		{"Date", `20260301`, "INVALID_FIELD F"},
		{"Date", `"/Date(1772312400000+0300)/"`, "[2026-03-01 00:00:00]"},
		{"Nullable(Date)", `"0001-01-01T00:00:00+03:00"`, "[<nil>]"},
		{"Array(Nullable(DateTime))", `["/Date(-62135596800000)/", -62135596800000]`, "[[<nil> <nil>]]"},
		{"DateTime", `"0001-01-01T00:00:00"`, "INVALID_FIELD F"},
		{"DateTime", `"9999-12-31T23:59:59.9999999"`, "[2106-02-07 06:28:15]"},
		{"DateTime64(3)", `253402300799999`, "[2299-12-31 23:59:59.999]"},
		{"Date", `"9999-12-31"`, "[2149-06-06 00:00:00]"},
		{"Date", `"9000-01-01"`, "INVALID_FIELD F"},
		{"UInt128", `340282366920938463463374607431768211455`, "[340282366920938463463374607431768211455]"},
		{"Tuple(Ip IPv4, At Point)", `{"at":[1,2],"ip":"10.0.0.1"}`, "[map[At:[1 2] Ip:10.0.0.1]]"},
		{"Tuple(A Int8, B Int8)", `{"A":1}`, "MISSING_FIELD F.B is missing"},
		{"Nested(A Int8, B Int8)", `{"A":[1,2],"B":[3]}`, "INVALID_FIELD F.B must have as many elements as F.A"},
		{"JSON", `[]`, "WRONG_TYPE F must be an object"},
		{"JSON", `{"a":{"b":1,"b":2}}`, "INVALID_FIELD F"},
		{"JSON", strings.Repeat(`{"a":`, 33) + "1" + strings.Repeat("}", 33), "INVALID_FIELD F must be nested at most 32 deep"},
		{"String", strings.Repeat("[", 10_001) + strings.Repeat("]", 10_001), "MALFORMED_VALUE"},
	} {
		wantPrefix(t, fmt.Sprintf("%.50s as %s", c.sent, c.sqlType), valuesOf(t, jsoncodec.Declared{}, schemaOf("F "+c.sqlType), `"F":`+c.sent), c.want)
	}
}

func TestATimeWithNoZoneIsInItsColumns(t *testing.T) {
	schema := schemaOf("Own DateTime('Europe/Moscow')", "List Array(DateTime64(0, 'Asia/Tokyo'))", "Servers DateTime")
	schema.Columns[2].Zone = "Asia/Dubai"
	const fields = `"Own":"2026-03-01 12:00:00","List":["2026-03-01","2026-03-01T12:00:00Z"],"Servers":"2026-03-01T12:00:00"`
	equal(t, "with no time_zone", valuesOf(t, jsoncodec.Declared{}, schema, fields),
		"[2026-03-01 09:00:00 [2026-02-28 15:00:00 2026-03-01 12:00:00] 2026-03-01 08:00:00]")
	equal(t, "with time_zone: UTC", valuesOf(t, jsoncodec.Declared{Format: jsoncodec.Format{TimeZone: time.UTC}}, schema, fields),
		"[2026-03-01 12:00:00 [2026-03-01 00:00:00 2026-03-01 12:00:00] 2026-03-01 12:00:00]")

	_, err := jsoncodec.Declared{}.Decoder(schemaOf("At DateTime('Mars/Olympus')"))
	wantPrefix(t, "an unknown zone", fmt.Sprint(err), "the column At is in the zone Mars/Olympus")
}

func TestDottedAndNestedColumns(t *testing.T) {
	schema := schemaOf("Address.City Nullable(String)", "Rooms.Note Array(Nullable(String))", "Rooms.Kind Array(String)", "Rooms.Area Array(UInt8)")
	for fields, want := range map[string]string{
		`"address":{"city":"Omsk"}`:         "[Omsk [] [] []]",
		`"Address.City":"Omsk","Address":1`: "[Omsk [] [] []]",
		`"Address":null,"Rooms":[]`:         "[<nil> [] [] []]",
		`"Address":"Omsk"`:                  "WRONG_TYPE Address must be an object",
		`"Rooms":[{"Kind":"a","Area":1,"Note":"n"},{"kind":"b","Area":2}]`: "[<nil> [n <nil>] [a b] [1 2]]",
		`"Rooms":{"Kind":["a","b"],"Area":[1,2]}`:                          "[<nil> [<nil> <nil>] [a b] [1 2]]",
		`"Rooms.Kind":["a"],"Rooms.Area":[1]`:                              "[<nil> [<nil>] [a] [1]]",
		`"Rooms":{"Kind":["a","b"]}`:                                       "INVALID_FIELD Rooms.Area must have as many elements",
		`"Rooms":{"Kind":["a"],"Area":[1,2],"Note":["n"]}`:                 "INVALID_FIELD Rooms.Area must have as many elements",
		`"Rooms":[{"Kind":"a"}]`:                                           "WRONG_TYPE Rooms.Area must be an integer",
	} {
		wantPrefix(t, fields, valuesOf(t, jsoncodec.Declared{}, schema, fields), want)
	}

	mapped := jsoncodec.Declared{Mapping: jsoncodec.Mapping{Fields: names{"Rooms.Kind": "$.Flat.Spaces.Type", "Rooms.Area": "none"}}}
	equal(t, "mapped", valuesOf(t, mapped, schema, `"Flat":{"Spaces":[{"Type":"a"},{"Type":"b"}]}`), "[<nil> [<nil> <nil>] [a b] [0 0]]")

	codec, err := jsoncodec.Declared{}.Codec(schema)
	must(t, err)
	found := codec.Inspect("flat", []event.Message{eventWith(`"Address":{"City":"Omsk","Zip":1},"Rooms":[{"Kind":"a","Area":1}]`)})
	equal(t, "ignored", found.IgnoredFields, []string{"$.Address.Zip"})
}

func FuzzDeclaredValues(f *testing.F) {
	types := []string{
		"String", "Nullable(Date)", "DateTime64(9, 'Asia/Tokyo')", "Decimal(9, 2)", "UInt256", "Nullable(IPv6)", "Polygon", "Array(JSON)",
		"Nested(A Nullable(Int8), B Tuple(C Bool, D Map(IPv4, String)))",
	}
	seeds := []string{
		`{"a":1}`, `"/Date(-62135596800000+0300)/"`, `1772359200.5`, `1.005`, `"7"`, `"::1"`, `[[[1,2]]]`, `[{"a":{"b":[]}}]`,
		`{"B":[{"C":1,"D":{"10.0.0.1":2}}]}`,
	}
	var schemas []*dimension.Schema
	for i, sqlType := range types {
		schemas = append(schemas, schemaOf("F "+sqlType), schemaOf("F.A Array("+sqlType+")", "F.B Array(Nullable(Int8))"))
		f.Add(uint8(2*i), seeds[i])
		f.Add(uint8(2*i+1), `[{"A":`+seeds[i]+`}]`)
	}
	f.Fuzz(func(t *testing.T, n uint8, value string) {
		schema := schemas[int(n)%len(schemas)]
		decode, err := jsoncodec.Declared{}.Decoder(schema)
		must(t, err)
		m := eventWith(`"F":` + value)
		record, _, err := decode(m)
		if !accepted(t, string(m.Value), err) {
			return
		}
		cells := column.NewReader(record.Cells)
		for _, c := range schema.Columns {
			cells.Value(c.Type)
		}
		if !cells.Done() {
			t.Fatalf("the cells %x are not those of the columns", record.Cells)
		}
		if values := schema.Values(record); len(values) == 2 {
			a, _ := values[0].([]any)
			b, _ := values[1].([]any)
			equal(t, "the length of the second part", len(b), len(a))
		}
	})
}
