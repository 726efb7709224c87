package jsoncodec_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

func developerCodec(t *testing.T, format jsoncodec.Format, mapping jsoncodec.Mapping) *jsoncodec.DimensionCodec[dimension.Developer] {
	t.Helper()
	codec, err := jsoncodec.NewDimensionCodec(jsoncodec.ReadDeveloper, format, mapping)
	must(t, err)
	return codec
}

func TestATimeThatNamesItsZoneIsTheSameInEveryFormat(t *testing.T) {
	codec := developerCodec(t, jsoncodec.Format{TimeZone: time.FixedZone("", 3*3600), TimeLayout: "1/2/2006 3:04:05 PM"}, jsoncodec.Mapping{})
	for _, text := range []string{
		"2025-03-01 10:00:00Z", "2025-03-01 13:00:00 +03:00", "2025-03-01 13:00:00+03", "2025-03-01 10:00:00:000000 Z",
		"Sat, 01 Mar 2025 10:00:00 GMT", "Sat, 1 Mar 2025 13:00:00 +0300", "/Date(1740823200000+0300)/", `"\/Date(1740823200000)\/"`,
		"2025-03-01T10:00Z", "2025-03-01 13:00", "2025-03-01T13:00+03:00",
		"1740823200000", `"2025-03-01T10:00:00Z"`, "2025-03-01T13:00:00", "2025-03-01 13:00:00", "3/1/2025 1:00:00\u202fPM",
	} {
		got, _, err := codec.Decode(message(developerJSON, "CreatedAt", text))
		must(t, err)
		equal(t, text, got.UpsertedAt, ten)
	}
}

func TestAnAmbiguousTimeNamesItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"01.03.2025 10:00:00": "time_layout", "03/01/2025 10:00:00": "time_layout", "Sat, 01 Mar 2025 10:00:00 MSK": "time_layout",
		"1740823200": "Unix milliseconds", "638764200000000000": "Unix milliseconds",
	} {
		if _, _, err := jsoncodec.DecodeDeveloper(message(developerJSON, "CreatedAt", text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestALayoutIsAdvisedOnlyIfTheSampleRulesOutTheOthers(t *testing.T) {
	for text, want := range map[string]*jsoncodec.Format{
		"01.03.2025 10:00:00": {TimeLayout: "02.01.2006 15:04:05"}, "03/25/2025 10:00:00": {TimeLayout: "1/2/2006 15:04:05"}, "03/01/2025 10:00:00": nil,
	} {
		found := developerCodec(t, jsoncodec.Format{}, jsoncodec.Mapping{}).Inspect("developer", []event.Message{message(developerJSON, "CreatedAt", text)})
		equal(t, text, found.Format, want)
	}
}

func TestAHeaderMayBeAJSONString(t *testing.T) {
	equal(t, "metadata", metadata(t, "MessageId", `"`+guid+`"`, "ContractVersion", `"1"`, "CorrelationId", `"a\u0026b"`, "tracestate", `"open`),
		event.Metadata{MessageID: guid, Time: produced, TimeFromKafka: true, Trace: event.Trace{CorrelationID: "a&b", State: `"open`}})
}

func TestAnEnumIsStoredInItsOwnSpelling(t *testing.T) {
	codec := developerCodec(t, jsoncodec.Format{}, jsoncodec.Mapping{Enums: map[string]map[int64]string{"Status": {0: "draft", 1: "Published", 3: "Frozen"}}})
	for sent, want := range map[string]dimension.Status{
		`"published"`: "Published", `1`: "Published", `"1"`: "Published", `0`: "Draft", `" FROZEN "`: "Frozen", `7`: "7", `"on hold"`: "on hold",
	} {
		got, _, err := codec.Decode(with(t, "developer", "Status", sent))
		must(t, err)
		equal(t, sent, got.Status, want)
	}
	if _, _, err := jsoncodec.DecodeDeveloper(with(t, "developer", "Status", "1")); !strings.Contains(fmt.Sprint(err), "`enums`") {
		t.Errorf("got %v, want a reason that names enums", err)
	}
	numbered := []event.Message{with(t, "developer", "Status", "1")}
	plain := developerCodec(t, jsoncodec.Format{}, jsoncodec.Mapping{})
	equal(t, "needs enums", plain.Inspect("developer", numbered).NeedsEnums, true)
	equal(t, "needs more enums", codec.Inspect("developer", numbered).NeedsEnums, false)
}

func TestADefaultInPlaceOfAReferenceIsNone(t *testing.T) {
	for _, none := range []string{`""`, `0`, `"0"`, `0.0`, `"00000000-0000-0000-0000-000000000000"`} {
		city, _, cityErr := jsoncodec.DecodeHandbook(handbook.City, with(t, "city", "RegionId", none))
		country, _, countryErr := jsoncodec.DecodeHandbook(handbook.Country, with(t, "country", "DefaultCurrencyId", none))
		developer, _, err := jsoncodec.DecodeDeveloper(with(t, "developer", "LogoFileId", none))
		must(t, errors.Join(cityErr, countryErr, err))
		if city.RegionID != nil || country.DefaultCurrencyID != nil || developer.LogoFileID != nil {
			t.Errorf("%s: got %+v, %+v and %+v", none, city, country, developer)
		}
	}
}
