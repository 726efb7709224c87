package jsoncodec

import (
	"errors"
	"slices"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/advice"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/decode"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

// HandbookCodec reads the handbook's events in one format. It is safe for concurrent use.
type HandbookCodec struct {
	readers [handbook.Currency + 1]*decode.Reader
}

// NewHandbookCodec returns the codec of a format, with a mapping for any of the kinds.
// Its error is a *SettingError.
func NewHandbookCodec(format Format, mappings map[handbook.Kind]Mapping) (*HandbookCodec, error) {
	c := new(HandbookCodec)
	for i := range c.readers {
		kind := handbook.Kind(i)
		reader, err := decode.NewReader(format, mappings[kind], func(o *decode.Object) { readRecord(kind, (*Object)(o)) })
		if bad, ok := errors.AsType[*SettingError](err); ok && (bad.Key[0] == "fields" || bad.Key[0] == "enums") {
			bad.Key = slices.Insert(bad.Key, 1, kind.String()) // as in the config file
		}
		if err != nil {
			return nil, err
		}
		c.readers[kind] = reader
	}
	return c, nil
}

var defaultHandbook, _ = NewHandbookCodec(Format{}, nil) // The zero Format is valid.

// DecodeHandbook is the ports.HandbookDecoder of the default format.
func DecodeHandbook(kind handbook.Kind, m event.Message) (handbook.Record, event.Metadata, error) {
	return defaultHandbook.Decode(kind, m)
}

// Decode is a ports.HandbookDecoder.
func (c *HandbookCodec) Decode(kind handbook.Kind, m event.Message) (handbook.Record, event.Metadata, error) {
	in := c.readerOf(kind).Open(m)
	defer in.Close()
	record := readRecord(kind, (*Object)(&in.Event))
	meta := in.HandbookMetadata()
	return record, meta, in.Err()
}

// Inspect says how messages of one kind fit the format.
func (c *HandbookCodec) Inspect(kind handbook.Kind, messages []event.Message) Inspection {
	return advice.Inspect(c.readerOf(kind), kind.String(), messages, func(in *decode.Message) { in.HandbookMetadata() })
}

// readerOf gives a kind that does not exist the fields that all kinds share.
func (c *HandbookCodec) readerOf(kind handbook.Kind) *decode.Reader {
	if int(kind) >= len(c.readers) {
		kind = 0
	}
	return c.readers[kind]
}

func readRecord(kind handbook.Kind, o *Object) handbook.Record {
	r := handbook.Record{Kind: kind, ID: o.Int("Id"), Name: o.Text("Name"), Archived: o.Flag("IsArchived")}
	if kind == handbook.Region {
		r.Version = handbook.VersionAt(o.Time("LastEventAt"))
	} else {
		r.Version = o.Int("ReplicaVersion")
	}
	switch kind {
	case handbook.Country:
		r.ShortName = o.OptionalText("ShortName")
		r.DefaultCurrencyID = o.OptionalID("DefaultCurrencyId")
		r.DefaultLanguageID = o.OptionalID("DefaultLanguageId")
	case handbook.Region:
		r.CountryID = o.OptionalID("CountryId")
	case handbook.City:
		r.CountryID = o.OptionalID("CountryId")
		r.RegionID = o.OptionalID("RegionId")
	case handbook.Currency:
		r.Code = o.OptionalText("Code")
		r.Symbol = o.OptionalText("Symbol")
	}
	return r
}
