package jsoncodec

import (
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

var statuses = []string{string(dimension.Draft), string(dimension.Published), string(dimension.Hidden)}

// ReadDeveloper is the RowReader of developer-upserted.
func ReadDeveloper(o *Object, meta event.Metadata) dimension.Developer {
	return dimension.Developer{
		ID:            o.GUID("Id"),
		Name:          o.Text("Name"),
		LegalName:     o.OptionalText("LegalName"),
		Status:        dimension.Status(o.Enum("Status", statuses...)),
		LogoFileID:    o.OptionalGUID("LogoFileId"),
		SourceVersion: o.Int("Version"),
		UpsertedAt:    meta.Time,
	}
}

var defaultDevelopers, _ = NewDimensionCodec(ReadDeveloper, Format{}, Mapping{}) // The zero Format is valid.

// DecodeDeveloper is the ports.DimensionDecoder of developer-upserted in the default format.
func DecodeDeveloper(m event.Message) (dimension.Developer, event.Metadata, error) {
	return defaultDevelopers.Decode(m)
}
