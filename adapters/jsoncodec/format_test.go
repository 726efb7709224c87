package jsoncodec_test

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

const at = "2025-03-01T10:00:00Z"

func handbookCodec(t *testing.T, format jsoncodec.Format, city jsoncodec.Mapping) *jsoncodec.HandbookCodec {
	t.Helper()
	codec, err := jsoncodec.NewHandbookCodec(format, map[handbook.Kind]jsoncodec.Mapping{handbook.City: city})
	must(t, err)
	return codec
}

// wrapping is a producer's way to send cityJSON, and the format that reads it.
type wrapping struct {
	message   event.Message
	format    jsoncodec.Format
	looksLike string
}

func wrappings() map[string]wrapping {
	places := func(id, time string) map[string]string { return map[string]string{"MessageId": id, "CreatedAt": time} }
	return map[string]wrapping{
		"MassTransit": {
			message(`{"messageId":"` + guid + `","conversationId":"c","messageType":[],"host":{"name":"h"},"message":` + cityJSON + `,"sentTime":"` + at + `"}`),
			jsoncodec.Format{Payload: "$.message", Metadata: places("$.messageId", "$.sentTime")}, "a MassTransit envelope, which `payload: $.message`",
		},
		"CloudEvents": {
			message(`{"specversion":"1.0","id":"` + guid + `","time":"` + at + `","data":` + cityJSON + `}`),
			jsoncodec.Format{Payload: "$.data", Metadata: places("$.id", "$.time")}, "a CloudEvents envelope, which `payload: $.data`",
		},
		"a string": {
			message(strconv.Quote(cityJSON), "id", guid, "ce_time", at),
			jsoncodec.Format{Payload: "$", Metadata: places("id", "ce_time")}, "JSON held in a string, which `payload: $`",
		},
		"a string, deep in a framed envelope": {
			message("\x00\x00\x00\x00\xc8" + `{"meta":{"event_id":"` + guid + `","occurred_on":1740823200000},"body":{"json":` + strconv.Quote(cityJSON) + `}}`),
			jsoncodec.Format{Framing: jsoncodec.SchemaRegistry, Payload: "$.body.json", Metadata: places("$.meta.event_id", "$.meta.occurred_on")},
			"`framing: schema-registry`",
		},
	}
}

func TestAWrapperIsADefectThatNamesItsCureUntilTheFormatDescribesIt(t *testing.T) {
	for name, w := range wrappings() {
		t.Run(name, func(t *testing.T) {
			if _, _, err := jsoncodec.DecodeHandbook(handbook.City, w.message); !strings.Contains(fmt.Sprint(err), w.looksLike) {
				t.Errorf("got %v, want a reason with %q", err, w.looksLike)
			}
			advice := handbookCodec(t, jsoncodec.Format{}, jsoncodec.Mapping{}).Inspect(handbook.City, []event.Message{w.message})
			equal(t, "the advised format", advice.Format, &w.format)

			codec := handbookCodec(t, w.format, jsoncodec.Mapping{})
			record, meta, err := codec.Decode(handbook.City, w.message)
			must(t, err)
			equal(t, "city", record, decode(t, handbook.City, cityJSON))
			equal(t, "metadata", meta, event.Metadata{MessageID: guid, Time: ten})
			equal(t, "further advice", codec.Inspect(handbook.City, []event.Message{w.message}).Format, nil)
		})
	}
}

func TestABadEventIsNotTakenForAWrapperOfItsNestedParent(t *testing.T) {
	_, _, err := jsoncodec.DecodeHandbook(handbook.City, message(`{"Id":1,"ReplicaVersion":1,"Region":`+cityJSON+`}`))
	equal(t, "error", err.Error(), "MISSING_FIELD: Name is missing")
}

func TestWhatIsWrongInsideAWrapperIsNamed(t *testing.T) {
	codec := handbookCodec(t, jsoncodec.Format{Framing: jsoncodec.SchemaRegistry, Payload: "$.a.b"}, jsoncodec.Mapping{})
	deep := `{"Extra":` + nested(10_000) + "," + cityJSON[1:]
	for value, want := range map[string]string{
		`{"a":{"b":null}}`:            "the payload at $.a.b is missing",
		cityJSON:                      "a bare event, which `payload: $` would read",
		`{"a":7}`:                     "a must be an object, not a number",
		`{"a":{"b":[]}}`:              "the payload at $.a.b is not a JSON object: it is an array",
		`{"a":{"b":"{"}}`:             "the payload at $.a.b is not a JSON object",
		`{"a":{"b":{},"B":{"Id":1}}}`: "a.b is given twice",
		`{"a":{"b":` + deep + `}}`:    "exceeded max depth",
		`{"a":{"b":` + strconv.Quote(deep) + `}}`: "exceeded max depth",
		cityJSON + "\x00\x00\x00":                 "has 3 NUL bytes after its JSON",
	} {
		if _, _, err := codec.Decode(handbook.City, message(value)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.40s: got %.200v, want %q", value, err, want)
		}
	}
}

func TestFieldsAreReadWhereTheMappingSays(t *testing.T) {
	m := message(`{"CityId":10,"Name":"Казань","Version":1,"Archived":true,"Region":{"Id":16,"Name":"R"},"Country":null,"Extra":1}`, "x-tenant", "7")
	found := handbookCodec(t, jsoncodec.Format{}, jsoncodec.Mapping{}).Inspect(handbook.City, []event.Message{m})
	fields := map[string]string{"Id": "$.CityId", "ReplicaVersion": "$.Version", "IsArchived": "$.Archived", "RegionId": "$.Region.Id"}
	equal(t, "inspection", found, jsoncodec.Inspection{
		UnseenFields:   []string{"Id", "IsArchived", "ReplicaVersion", "CountryId", "RegionId"},
		UnseenMetadata: []string{"MessageId", "CreatedAt", "OccurredAt", "ContractVersion", "CorrelationId", "traceparent", "tracestate"},
		IgnoredFields:  []string{"$.Archived", "$.CityId", "$.Country", "$.Extra", "$.Region", "$.Version"},
		IgnoredHeaders: []string{"x-tenant"}, TimeSources: map[string]int{"the Kafka timestamp": 1}, Fields: fields,
	})

	fields["country_id"] = "$.Country.Id"
	codec := handbookCodec(t, jsoncodec.Format{}, jsoncodec.Mapping{Fields: fields})
	record, _, err := codec.Decode(handbook.City, m)
	must(t, err)
	equal(t, "city", record, handbook.Record{Kind: handbook.City, ID: 10, Name: "Казань", Version: 1, Archived: true, RegionID: new(int64(16))})
	_, _, err = codec.Decode(handbook.City, message(cityJSON))
	wantDefect(t, err, event.CodeMissingField, "Id ($.CityId)")
}

func TestAHeaderThatRepeatsTheRecordsIDIsNotAdvisedAsTheMessageID(t *testing.T) {
	found := handbookCodec(t, jsoncodec.Format{}, jsoncodec.Mapping{}).Inspect(handbook.City, []event.Message{message(cityJSON, "id", "551487")})
	equal(t, "format", found.Format, nil)
}

func TestASettingThatCannotWorkIsRefusedByItsKey(t *testing.T) {
	type fields = map[string]string
	for want, c := range map[string]struct {
		format  jsoncodec.Format
		mapping jsoncodec.Mapping
	}{
		"framing":             {format: jsoncodec.Format{Framing: "avro"}},
		"payload":             {format: jsoncodec.Format{Payload: "$.items[0]"}},
		"time_layout":         {format: jsoncodec.Format{TimeLayout: "dd.MM.yyyy"}},
		"metadata.SentAt":     {format: jsoncodec.Format{Metadata: fields{"SentAt": "x"}}},
		"metadata.MessageId":  {format: jsoncodec.Format{Metadata: fields{"MessageId": "$"}}},
		"fields.city.Regoin":  {mapping: jsoncodec.Mapping{Fields: fields{"Regoin": "$.a"}}},
		"fields.city.Name":    {mapping: jsoncodec.Mapping{Fields: fields{"Name": "Title"}}},
		"enums.city.RegionId": {mapping: jsoncodec.Mapping{Enums: map[string]map[int64]string{"RegionId": {1: "A"}}}},
	} {
		_, err := jsoncodec.NewHandbookCodec(c.format, map[handbook.Kind]jsoncodec.Mapping{handbook.City: c.mapping})
		if bad, ok := errors.AsType[*jsoncodec.SettingError](err); !ok || strings.Join(bad.Key, ".") != want {
			t.Errorf("got %v, want an error of %s", err, want)
		}
	}
}

func FuzzFormats(f *testing.F) {
	var codecs []*jsoncodec.HandbookCodec
	for _, w := range wrappings() {
		f.Add(w.message.Value, at)
		w.format.TimeLayout = "02.01.2006 15:04:05"
		codec, err := jsoncodec.NewHandbookCodec(w.format, map[handbook.Kind]jsoncodec.Mapping{handbook.City: {Fields: map[string]string{"RegionId": "$.Region.Id"}}})
		if err != nil {
			f.Fatal(err)
		}
		codecs = append(codecs, codec)
	}
	f.Add([]byte(cityJSON), `"\/Date(1772619630123+0300)\/"`)
	f.Fuzz(func(t *testing.T, value []byte, header string) {
		m := message(string(value), "ce_time", header, "CreatedAt", header)
		for _, codec := range codecs {
			if _, _, err := codec.Decode(handbook.City, m); err != nil && !errors.As(err, new(*event.Defect)) {
				t.Errorf("%v is no defect", err)
			}
			if advice := codec.Inspect(handbook.City, []event.Message{m}); advice.Format != nil {
				handbookCodec(t, *advice.Format, jsoncodec.Mapping{Fields: advice.Fields})
			}
		}
	})
}

func BenchmarkDecodeHandbookInAnEnvelope(b *testing.B) {
	w := wrappings()["MassTransit"]
	codec, err := jsoncodec.NewHandbookCodec(w.format, nil)
	for b.ReportAllocs(); err == nil && b.Loop(); {
		_, _, err = codec.Decode(handbook.City, w.message)
	}
	if err != nil {
		b.Fatal(err)
	}
}
