package jsoncodec_test

import (
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

type (
	names    = map[string]string
	numbered = map[string]map[int64]string
)

func zone(t *testing.T, name string) *time.Location {
	t.Helper()
	location, err := time.LoadLocation(name)
	must(t, err)
	return location
}

// wantClasses checks that two definitions are equal exactly if they are in one class.
func wantClasses(t *testing.T, classes ...[]definition.Definition) {
	t.Helper()
	for i, class := range classes {
		for _, d := range class[1:] {
			equal(t, "one meaning", d, class[0])
		}
		for _, earlier := range classes[:i] {
			if maps.Equal(earlier[0], class[0]) {
				t.Errorf("class %d has the definition of an earlier one: %v", i, class[0])
			}
		}
	}
}

func TestDefinitionsAreEqualExactlyIfEventsAreReadAlike(t *testing.T) {
	of := func(format jsoncodec.Format, mapping jsoncodec.Mapping) definition.Definition {
		codec, err := jsoncodec.NewDeveloperCodec(format, mapping)
		must(t, err)
		return codec.Definition()
	}
	format := func(f jsoncodec.Format) definition.Definition { return of(f, jsoncodec.Mapping{}) }
	fields := func(n names) definition.Definition { return of(jsoncodec.Format{}, jsoncodec.Mapping{Fields: n}) }
	enums := func(n numbered) definition.Definition { return of(jsoncodec.Format{}, jsoncodec.Mapping{Enums: n}) }
	wantClasses(t,
		[]definition.Definition{
			{definition.DecoderKey: "json developer"},
			fields(nil), fields(names{"legal_name": "$.LEGAL-NAME"}), enums(numbered{}),
			format(jsoncodec.Format{Metadata: names{"createdat": "Created-At"}}),
		},
		[]definition.Definition{format(jsoncodec.Format{TimeZone: time.UTC}), format(jsoncodec.Format{TimeZone: zone(t, "Etc/UTC")})},
		[]definition.Definition{format(jsoncodec.Format{Payload: "$"})},
		[]definition.Definition{format(jsoncodec.Format{Payload: "$.Body"}), format(jsoncodec.Format{Payload: "$.body"})},
		[]definition.Definition{format(jsoncodec.Format{Framing: jsoncodec.SchemaRegistry})},
		[]definition.Definition{format(jsoncodec.Format{Metadata: names{"CreatedAt": "$.CreatedAt"}})},
		[]definition.Definition{format(jsoncodec.Format{Metadata: names{"CreatedAt": "Sent-At"}}), format(jsoncodec.Format{Metadata: names{"created_at": "_sent_at"}})},
		[]definition.Definition{format(jsoncodec.Format{TimeLayout: "02.01.2006 15:04"})},
		[]definition.Definition{format(jsoncodec.Format{TimeZone: zone(t, "Europe/Moscow")})},
		[]definition.Definition{format(jsoncodec.Format{TimeZone: time.FixedZone("UTC", 3600)}), {definition.DecoderKey: "json developer", "format.time_zone": definition.GoCode}},
		[]definition.Definition{fields(names{"Id": "$._id"})},
		[]definition.Definition{fields(names{"LegalName": "$.A.B"}), fields(names{"legalname": "$.a.b"})},
		[]definition.Definition{fields(names{"LegalName": "$.none"})},
		[]definition.Definition{fields(names{"LegalName": "none"}), fields(names{"legal_name": "None"})},
		[]definition.Definition{enums(numbered{"Status": {0: "Draft"}}), enums(numbered{"status": {0: "draft"}})},
		[]definition.Definition{enums(numbered{"Status": {1: "Draft"}})},
		[]definition.Definition{enums(numbered{"Name": {0: "a"}})},
		[]definition.Definition{enums(numbered{"Name": {0: "A"}})},
	)
}

func TestDefinitionsHaveTheKeysOfAConfigFile(t *testing.T) {
	format := jsoncodec.Format{Payload: "$.Message", Metadata: names{"message_id": "$.Id"}}
	mapping := jsoncodec.Mapping{Fields: names{"region_id": "$.Region.Id", "Name": "$.name"}, Enums: numbered{"name": {-1: "Nowhere"}}}
	shared := definition.Definition{"format.payload": "$.message", "format.metadata.MessageId": "$.id"}

	cities, err := jsoncodec.NewHandbookCodec(format, map[handbook.Kind]jsoncodec.Mapping{handbook.City: mapping})
	must(t, err)
	equal(t, "handbook", cities.Definition(), definition.Merge(shared, definition.Definition{
		"decoder": "json handbook", "fields.city.RegionId": "$.region.id", "enums.city.Name.-1": "Nowhere",
	}))
	// Name might be the table's key, which is read from Id unless it is mapped.
	equal(t, "declared", jsoncodec.Declared{Format: format, Mapping: mapping}.Definition(), definition.Merge(shared, definition.Definition{
		"decoder": "json columns", "fields.regionid": "$.region.id", "fields.name": "$.name", "enums.name.-1": "Nowhere",
	}))
	own, err := jsoncodec.NewDimensionCodec(jsoncodec.ReadDeveloper, format, jsoncodec.Mapping{})
	must(t, err)
	equal(t, "a RowReader", own.Definition(), definition.Merge(shared, definition.Definition{"decoder": definition.GoCode}))
}

func TestEnvelopesDefinitionKeepsTheSpellingThatItWrites(t *testing.T) {
	of := func(format jsoncodec.Format) definition.Definition {
		envelope, err := jsoncodec.NewEnvelope(format)
		must(t, err)
		return envelope.Definition()
	}
	wantClasses(t,
		[]definition.Definition{{}, of(jsoncodec.Format{}), of(jsoncodec.Format{Payload: "$", Metadata: names{"message_id": "MessageId"}})},
		[]definition.Definition{{"format.payload": "$.Message"}, of(jsoncodec.Format{Payload: "$.Message"})},
		[]definition.Definition{of(jsoncodec.Format{Payload: "$.message"})},
		[]definition.Definition{of(jsoncodec.Format{Metadata: names{"MessageId": "message-id"}})},
		[]definition.Definition{of(jsoncodec.Format{TimeZone: zone(t, "Europe/Moscow")})},
	)
}

func TestFieldThatIsNoneIsNotRead(t *testing.T) {
	cityCodec := func(fields names) (*jsoncodec.HandbookCodec, error) {
		return jsoncodec.NewHandbookCodec(jsoncodec.Format{}, map[handbook.Kind]jsoncodec.Mapping{handbook.City: {Fields: fields}})
	}
	cities, err := cityCodec(names{"RegionId": "none", "CountryId": "$.none"})
	must(t, err)
	city, _, err := cities.Decode(handbook.City, message(`{"Id":7,"Name":"A","ReplicaVersion":1,"RegionId":"bad","none":3}`))
	must(t, err)
	equal(t, "city", city, handbook.Record{Kind: handbook.City, ID: 7, Name: "A", Version: 1, CountryID: new(int64(3))})

	for want, fields := range map[string]names{"fields.city.Name: it cannot be none": {"Name": "none"}, "it is not one of": {"Region": "none"}} {
		if _, err := cityCodec(fields); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}

	developers, err := jsoncodec.NewDeveloperCodec(jsoncodec.Format{}, jsoncodec.Mapping{Fields: names{"LegalName": "none", "tax_code": "none"}})
	must(t, err)
	developer, _, err := developers.Decode(message(`{"Id":"` + guid + `","Name":"A","LegalName":"B","Status":"Draft","Version":1}`))
	must(t, err)
	equal(t, "LegalName", developer.LegalName, nil)
	equal(t, "unaccepted", developers.Definition().Unaccepted([]string{"LegalName", "TaxCode", "Other"}), []string{"Other"})
}

func TestColumnThatIsNoneGetsItsDefault(t *testing.T) {
	text := column.Parse("String")
	constant, _ := text.AppendText(nil, "usual")
	schema := &dimension.Schema{Key: "FlatId", Version: column.Parse("Int64"), Time: column.Parse("DateTime64(3)"), Columns: []dimension.Column{
		{Name: "Title", Type: text}, {Name: "Kind", Type: text, Default: constant}, {Name: "Slug", Type: text, Computed: 1},
	}}
	codec, err := jsoncodec.Declared{Mapping: jsoncodec.Mapping{Fields: names{"title": "none", "Kind": "none", "Slug": "none"}}}.Codec(schema)
	must(t, err)
	record, _, err := codec.Decode(message(`{"Id":"` + guid + `","Version":1,"Title":"a","Kind":"b","Slug":"c"}`))
	must(t, err)
	equal(t, "values", schema.Values(record), []any{"", "usual", ""})
	equal(t, "left to the server", record.Omitted, 1)

	for _, name := range []string{"FlatId", "Id", "Version", "Absent"} {
		if _, err := (jsoncodec.Declared{Mapping: jsoncodec.Mapping{Fields: names{name: "none"}}}).Codec(schema); err == nil {
			t.Errorf("%s: none is accepted", name)
		}
	}
}
