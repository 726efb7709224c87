package jsoncodec

import (
	"errors"
	"slices"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
)

// HandbookCodec reads the handbook's events in one format. It is safe for concurrent use.
type HandbookCodec struct {
	readers [handbook.Currency + 1]*reader
}

// NewHandbookCodec returns the codec of a format, with a mapping for any of the kinds.
// Its error is a *SettingError.
func NewHandbookCodec(format Format, mappings map[handbook.Kind]Mapping) (*HandbookCodec, error) {
	c := new(HandbookCodec)
	for i := range c.readers {
		kind := handbook.Kind(i)
		var err error
		c.readers[kind], err = newReader(format, mappings[kind], func(o *Object) { readRecord(kind, o) })
		if bad, ok := errors.AsType[*SettingError](err); ok && (bad.Key[0] == "fields" || bad.Key[0] == "enums") {
			bad.Key = slices.Insert(bad.Key, 1, kind.String())
		}
		if err != nil {
			return nil, err
		}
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
	in := c.readerOf(kind).open(m)
	defer in.close()
	record, meta := readRecord(kind, &in.event), in.handbookMetadata()
	meta.ClearedField = in.event.cleared
	return record, meta, in.err()
}

// Inspect says how messages of one kind fit the format.
func (c *HandbookCodec) Inspect(kind handbook.Kind, messages []event.Message) Inspection {
	return inspect(c.readerOf(kind), kind.String(), messages, func(in *reading) { in.handbookMetadata() })
}

// readerOf gives a kind that does not exist the fields that all kinds share.
func (c *HandbookCodec) readerOf(kind handbook.Kind) *reader {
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
		// Nothing depends on these three, so a wrong type must not cost the country.
		r.ShortName = lenient(o, "ShortName", (*Object).OptionalText)
		r.DefaultCurrencyID = lenient(o, "DefaultCurrencyId", (*Object).OptionalID)
		r.DefaultLanguageID = lenient(o, "DefaultLanguageId", (*Object).OptionalID)
	case handbook.Region:
		r.CountryID = o.OptionalID("CountryId")
	case handbook.City:
		r.CountryID, r.RegionID = o.OptionalID("CountryId"), o.OptionalID("RegionId")
	case handbook.Currency:
		r.Code, r.Symbol = o.OptionalText("Code"), o.OptionalText("Symbol")
	}
	return r
}
