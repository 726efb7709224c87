package jsoncodec

import (
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/decode"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

// The values of definition.DecoderKey. Stores keep them, so they never change.
const (
	handbookDecoder  = "json handbook"
	developerDecoder = "json developer"
	declaredDecoder  = "json columns"
)

// Definition is the Format of an app.HandbookConfig whose decoder is c's.
func (c *HandbookCodec) Definition() definition.Definition {
	d := c.readers[0].FormatDefinition()
	d[definition.DecoderKey] = handbookDecoder
	for _, kind := range handbook.Kinds() {
		ofKind := func(field string) string { return kind.String() + "." + field }
		d = definition.Merge(d, c.readers[kind].MappingDefinition(ofKind, never))
	}
	return d
}

// Definition implements ports.Envelope. It is empty for the default format. Names keep their
// spelling, since they are written as they are given.
func (e *Envelope) Definition() definition.Definition {
	d := e.layout.TimeDefinition()
	if len(e.layout.PayloadPath) > 0 {
		d[decode.PayloadKey] = e.layout.PayloadPath.String()
	}
	for item := range decode.ItemCount {
		place := e.layout.Places[item]
		switch {
		case place.Path != nil:
			d[decode.MetadataPrefix+item.String()] = place.Path.String()
		case !e.layout.InDefaultPlace(item):
			d[decode.MetadataPrefix+item.String()] = place.Header
		}
	}
	return d
}

func never(string) bool { return false }
