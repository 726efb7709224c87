package jsoncodec

import (
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

// DecodeHandbook is the ports.HandbookDecoder of the platform's format.
func DecodeHandbook(kind handbook.Kind, m event.Message) (handbook.Record, event.Metadata, error) {
	o := ParseObject(m.Value)
	r := handbook.Record{Kind: kind, ID: o.Int("Id"), Name: o.Text("Name"), Archived: o.Flag("IsArchived")}
	if kind == handbook.Region {
		r.Version = handbook.VersionAt(o.Time("LastEventAt"))
	} else {
		r.Version = o.Int("ReplicaVersion")
	}

	switch kind {
	case handbook.Country:
		// Nothing depends on these three, so a wrong type must not cost the country.
		r.ShortName = lenient(&o, "ShortName", textType)
		r.DefaultCurrencyID = lenient(&o, "DefaultCurrencyId", intType)
		r.DefaultLanguageID = lenient(&o, "DefaultLanguageId", intType)
	case handbook.Region:
		r.CountryID = o.OptionalInt("CountryId")
	case handbook.City:
		r.CountryID, r.RegionID = o.OptionalInt("CountryId"), o.OptionalInt("RegionId")
	case handbook.Currency:
		r.Code, r.Symbol = o.OptionalText("Code"), o.OptionalText("Symbol")
	}
	return r, handbookMetadata(m), o.Err()
}
