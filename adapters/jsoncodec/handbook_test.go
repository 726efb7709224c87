package jsoncodec_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

const (
	cityJSON = `{"Id":551487,"Name":"Казань","ReplicaVersion":2,"IsArchived":false,"CountryId":1,"RegionId":16}`
	// everyField holds the fields of all four kinds.
	everyField = `{"Id":1,"Name":"A","IsArchived":true,"ReplicaVersion":2,"LastEventAt":"1970-01-01T00:00:00.7213317Z",` +
		`"ShortName":"","DefaultCurrencyId":3,"DefaultLanguageId":4,"CountryId":5,"RegionId":6,"Code":"RUB","Symbol":"₽"}`
)

func decode(t *testing.T, kind handbook.Kind, value string) handbook.Record {
	t.Helper()
	r, _, err := jsoncodec.DecodeHandbook(kind, message(value))
	must(t, err)
	return r
}

func TestEachKindReadsItsOwnFields(t *testing.T) {
	for kind, want := range map[handbook.Kind]handbook.Record{
		handbook.Country:  {Version: 2, ShortName: new(""), DefaultCurrencyID: new(int64(3)), DefaultLanguageID: new(int64(4))},
		handbook.Region:   {Version: 621_355_968_007_213_317, CountryID: new(int64(5))},
		handbook.City:     {Version: 2, CountryID: new(int64(5)), RegionID: new(int64(6))},
		handbook.Currency: {Version: 2, Code: new("RUB"), Symbol: new("₽")},
	} {
		want.Kind, want.ID, want.Name, want.Archived = kind, 1, "A", true
		equal(t, kind.String(), decode(t, kind, everyField), want)
	}
}

func TestAnOptionalFieldMayBeAbsentOrNull(t *testing.T) {
	const required = `{"Id":1,"Name":"A","ReplicaVersion":0,"LastEventAt":"0001-01-01T00:00:00"`
	const nulls = `,"IsArchived":null,"ShortName":null,"DefaultCurrencyId":null,"DefaultLanguageId":null,` +
		`"CountryId":null,"RegionId":null,"Code":null,"Symbol":null`
	for _, kind := range handbook.Kinds() {
		want := handbook.Record{Kind: kind, ID: 1, Name: "A"}
		equal(t, "absent", decode(t, kind, required+"}"), want)
		equal(t, "null", decode(t, kind, required+nulls+"}"), want)
	}
}

var citySpellings = map[string]string{
	"clean":                cityJSON,
	"a byte-order mark":    bom + cityJSON,
	"white space":          "\r\n{ \"Id\" :\t551487 ,\r\n\"Name\": \"Казань\", \"ReplicaVersion\": 2, \"CountryId\": 1, \"RegionId\": 16 }\r\n",
	"any letter case":      `{"ID":551487,"name":"Казань","replicaVersion":2,"countryid":1,"REGIONID":16}`,
	"snake and kebab case": `{"id":551487,"_id":"5f2b","name":"Казань","replica_version":2,"country-id":1,"REGION_ID":16}`,
	"a zero fraction":      `{"Id":551487.0,"Name":"Казань","ReplicaVersion":"2.00","CountryId":1.0,"RegionId":16}`,
	"escapes":              `{"\u0049d":551487,"Name":"\u041a\u0430\u0437\u0430\u043D\u044C","ReplicaVersion":2,"CountryId":1,"RegionId":16}`,
	"integers as strings":  `{"Id":"551487","Name":"Казань","ReplicaVersion":"2","CountryId":"1","RegionId":"16"}`,
	"nested records":       `{"Country":{"Id":9,"Name":"X"},"Region":{"Id":8,"CountryId":7},` + cityJSON[1:],
	"many unknown fields":  `{"a":1,"b":2,"c":3,"d":4,"e":5,"f":6,"g":7,"h":8,"i":9,"j":[],"k":{},` + cityJSON[1:],
	"odd unknown fields":   `{"a":1,"a":2,"b":"\ud800","\ud800":"\u0000","c":1e999,` + cityJSON[1:],
	"a field said twice":   `{"id":551487,` + cityJSON[1:],
}

func TestOrdinarySpellingsGiveTheSameCity(t *testing.T) {
	want := handbook.Record{Kind: handbook.City, ID: 551487, Name: "Казань", Version: 2, CountryID: new(int64(1)), RegionID: new(int64(16))}
	for name, value := range citySpellings {
		t.Run(name, func(t *testing.T) { equal(t, "city", decode(t, handbook.City, value), want) })
	}
}

func TestSpellingsOfOneInstantGiveOneRegionVersion(t *testing.T) {
	for _, at := range tenSpellings {
		equal(t, at, decode(t, handbook.Region, `{"Id":1,"Name":"A","LastEventAt":"`+at+`"}`).LastEventAt(), ten)
	}
}

func TestIntegersKeepAll64Bits(t *testing.T) {
	r := decode(t, handbook.City, `{"Id":9007199254740993,"Name":"A","ReplicaVersion":9223372036854775807}`)
	equal(t, "id and version", []int64{r.ID, r.Version}, []int64{1<<53 + 1, 1<<63 - 1})
}

func TestACountrysFieldOfTheWrongTypeIsADefectUnlessItIsNotRead(t *testing.T) {
	for field, value := range map[string]string{"ShortName": "7", "DefaultCurrencyId": "51.5", "DefaultLanguageId": `"ru"`} {
		m := with(t, "country", field, value)
		_, _, err := jsoncodec.DecodeHandbook(handbook.Country, m)
		if defect, ok := errors.AsType[*event.Defect](err); !ok || defect.Code != event.CodeWrongType || !strings.HasPrefix(defect.Reason, field) {
			t.Errorf("%s: got %v, want a WRONG_TYPE defect that names it", field, err)
		}

		unread := jsoncodec.Mapping{Fields: map[string]string{field: definition.None}}
		codec, err := jsoncodec.NewHandbookCodec(jsoncodec.Format{}, map[handbook.Kind]jsoncodec.Mapping{handbook.Country: unread})
		must(t, err)
		_, _, err = codec.Decode(handbook.Country, m)
		must(t, err)
	}
}

func BenchmarkDecodeHandbook(b *testing.B) {
	m := message(cityJSON, "MessageId", guid, "OccurredAt", "2025-03-01T10:00:00.7213317Z", "ContractVersion", "1")
	b.ReportAllocs()
	b.SetBytes(int64(m.Size()))
	for b.Loop() {
		if _, _, err := jsoncodec.DecodeHandbook(handbook.City, m); err != nil {
			b.Fatal(err)
		}
	}
}
