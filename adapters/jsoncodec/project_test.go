package jsoncodec_test

import (
	"testing"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
)

func TestAProjectIsEncodedWholeInPascalCase(t *testing.T) {
	for middle, c := range map[string]struct {
		currencyID int64
		attributes []byte
	}{
		`"CurrencyId":null,"Attributes":null`:                        {0, []byte{}},
		`"CurrencyId":643,"Attributes":{"n":[9007199254740993,1.0]}`: {643, []byte(`{"n": [9007199254740993, 1.0]}`)},
	} {
		got, err := jsoncodec.EncodeProject(project.Project{
			ID: uuid.MustParse(guid), DeveloperID: uuid.Max, Name: `ЖК "Река" & Co`,
			References: handbook.References{CountryID: 1, RegionID: 16, CityID: 7, CurrencyID: c.currencyID},
			RegionName: "Tatarstan", CityName: "Kazan", Attributes: c.attributes,
			Version: 4, UpdatedAt: ten.Add(123_456_000).Local(), UpdatedBy: project.SystemActor,
		})
		must(t, err)
		equal(t, "value", string(got), `{"Id":"`+guid+`","DeveloperId":"ffffffff-ffff-ffff-ffff-ffffffffffff","Name":"ЖК \"Река\" & Co",`+
			`"CountryId":1,"RegionId":16,"RegionName":"Tatarstan","CityId":7,"CityName":"Kazan",`+middle+
			`,"Version":4,"UpdatedAt":"2025-03-01T10:00:00.123456Z","UpdatedBy":"system:handbook-sync"}`)
	}
}

func TestAttributesThatAreNotJSONAreNotEncoded(t *testing.T) {
	if got, err := jsoncodec.EncodeProject(project.Project{Attributes: []byte(`{"a":`)}); err == nil {
		t.Errorf("got %s", got)
	}
}
