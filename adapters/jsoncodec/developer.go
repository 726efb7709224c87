package jsoncodec

import (
	"cmp"

	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// DecodeDeveloper is the ports.DimensionDecoder of developer-upserted.
func DecodeDeveloper(m event.Message) (dimension.Developer, event.Metadata, error) {
	o := ParseObject(m.Value)
	meta, err := DimensionMetadata(m)
	d := dimension.Developer{
		ID:            o.GUID("Id"),
		Name:          o.Text("Name"),
		LegalName:     o.OptionalText("LegalName"),
		Status:        dimension.Status(o.Text("Status")),
		LogoFileID:    o.OptionalGUID("LogoFileId"),
		SourceVersion: o.Int("Version"),
		UpsertedAt:    meta.Time,
	}
	return d, meta, cmp.Or(o.Err(), err)
}
