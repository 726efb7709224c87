package jsoncodec_test

import (
	"fmt"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

func TestGettersOfNumbersDatesListsAndObjects(t *testing.T) {
	type object = jsoncodec.Object
	rooms := jsoncodec.Nested(func(o *object) uint8 { return jsoncodec.Integer[uint8](o, "Rooms") })
	for _, c := range []struct {
		get             func(*object) any
		good, want, bad string
		code            event.Code
		subject         string
	}{
		{func(o *object) any { return o.Float("F") }, `"1.5e3"`, "1500", `1e999`, event.CodeWrongType, "F"},
		{func(o *object) any { return o.Decimal("F") }, `9007199254740993.10`, "9007199254740993.1", `1e99999`, event.CodeWrongType, "F"},
		{func(o *object) any { return o.Date("F") }, `"2026-03-01T01:00:00+03:00"`, "2026-03-01 00:00:00 +0000 UTC", `"01.03.2026"`, event.CodeWrongType, "F"},
		{func(o *object) any { return jsoncodec.Integer[int8](o, "F") }, `-128.0`, "-128", `128`, event.CodeWrongType, "F"},
		{func(o *object) any { return jsoncodec.Optional(o, "F", (*object).Bool) }, `null`, "<nil>", `0`, event.CodeWrongType, "F"},
		{func(o *object) any { return jsoncodec.List(o, "F", rooms) }, `[{"rooms":2}, {"Rooms":3}]`, "[2 3]", `[{}]`, event.CodeMissingField, "F.Rooms"},
		{func(o *object) any { return jsoncodec.Map(o, "F", (*object).Int) }, `{"a_b":1,"AB":2}`, "map[AB:2 a_b:1]", `{"a":1,"a":2}`, event.CodeInvalidField, "F"},
	} {
		o := jsoncodec.ParseObject([]byte(`{"F":` + c.good + `}`))
		equal(t, c.good, fmt.Sprint(c.get(&o)), c.want)
		must(t, o.Err())
		o = jsoncodec.ParseObject([]byte(`{"F":` + c.bad + `}`))
		c.get(&o)
		wantDefect(t, o.Err(), c.code, c.subject)
	}
}

func TestDeclaredColumnsTakeAMapping(t *testing.T) {
	text := &column.Type{Kind: column.Text}
	schema := &dimension.Schema{
		Key: "FlatId", Version: &column.Type{Kind: column.Uint, Size: 1}, Time: &column.Type{Kind: column.Time, Size: 8},
		Columns: []dimension.Column{{Name: "Tags", Type: &column.Type{Kind: column.Array, Elem: text}}},
	}
	declared := jsoncodec.Declared{Mapping: jsoncodec.Mapping{
		Fields: map[string]string{"flat_id": "$.Flat.Id"}, Enums: map[string]map[int64]string{"Tags": {1: "Corner"}},
	}}
	must(t, declared.Check())
	decode, err := declared.Decoder(schema)
	must(t, err)
	const flat = `{"Flat":{"Id":"00000000-0000-4000-8000-000000000001"},`
	row, _, err := decode(message(flat + `"Version":1,"tags":[1,"CORNER",7]}`))
	must(t, err)
	equal(t, "the values and the unknown one", fmt.Sprintf("%v %s", schema.Values(row), row.Unknown), "[[Corner Corner 7]] 7")
	_, _, err = decode(message(flat + `"Version":256}`))
	wantDefect(t, err, event.CodeInvalidField, "Version")
}
