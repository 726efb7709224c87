package dimension_test

import (
	"testing"

	"github.com/pin-chessboard/pinsync/domain/dimension"
)

func TestAnUnknownStatusIsReportedAndReadAsHidden(t *testing.T) {
	for sent, read := range map[dimension.Status]dimension.Status{
		"Draft": dimension.Draft, "Published": dimension.Published, "Hidden": dimension.Hidden,
		"Suspended": dimension.Hidden, "published": dimension.Hidden, "": dimension.Hidden,
	} {
		d := dimension.Developer{Name: "Acme", LegalName: new("Acme LLC"), LogoFileID: &dimension.Key{2}, Status: sent}
		want := dimension.Label{Name: "Acme", LegalName: d.LegalName, LogoFileID: d.LogoFileID, Status: read}
		if got := d.Label(); got != want {
			t.Errorf("%q: got %+v, want %+v", sent, got, want)
		}
		if value, unknown := d.UnknownEnum(); value != string(sent) || unknown != (sent != read) {
			t.Errorf("%q: UnknownEnum gave %q, %t", sent, value, unknown)
		}
	}
}
