package jsoncodec_test

import (
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

const developerJSON = `{"Id":"` + guid + `","Name":"Acme","LegalName":"ООО «Акме»","Status":"Published",` +
	`"LogoFileId":"` + guid + `","Version":3,"FoundedYear":1998,"Highlights":[{"Name":"On time"}]}`

func TestOrdinarySpellingsGiveTheSameDeveloper(t *testing.T) {
	want := dimension.Developer{
		ID: uuid.MustParse(guid), Name: "Acme", LegalName: new("ООО «Акме»"), Status: dimension.Published,
		LogoFileID: new(uuid.MustParse(guid)), SourceVersion: 3, UpsertedAt: ten,
	}
	for _, id := range guidSpellings {
		for _, at := range tenSpellings {
			value := strings.NewReplacer(guid, id, `"Version":3`, `"version":"3"`).Replace(developerJSON)
			got, _, err := jsoncodec.DecodeDeveloper(message(bom+value, "created_at", at, "Version", "99"))
			must(t, err)
			equal(t, id+" at "+at, got, want)
			equal(t, "zone", got.UpsertedAt.Location().String(), "UTC")
		}
	}
}

func TestADevelopersStatusIsKeptAsSentAndTheRestIsOptional(t *testing.T) {
	want := dimension.Developer{ID: uuid.MustParse(guid), Name: "A", Status: "Suspended", SourceVersion: 1, UpsertedAt: produced}
	for _, rest := range []string{`}`, `,"LegalName":null,"LogoFileId":null}`} {
		got, _, err := jsoncodec.DecodeDeveloper(message(`{"Id":"` + guid + `","Name":"A","Status":"Suspended","Version":1` + rest))
		must(t, err)
		equal(t, rest, got, want)
	}
}

func BenchmarkDecodeDeveloper(b *testing.B) {
	m := message(developerJSON, "MessageId", guid, "CreatedAt", "2025-03-01T10:00:00.7213317Z", "ContractVersion", "1")
	b.ReportAllocs()
	b.SetBytes(int64(m.Size()))
	for b.Loop() {
		if _, _, err := jsoncodec.DecodeDeveloper(m); err != nil {
			b.Fatal(err)
		}
	}
}
