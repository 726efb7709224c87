package jsoncodec

import (
	"cmp"

	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// RowReader makes a dimension's row with the getters of o. meta.Time is its UpsertedAt.
// It must ask for every field, also of an empty or broken event, and not keep o.
type RowReader[R dimension.Row] func(o *Object, meta event.Metadata) R

// DimensionCodec reads a dimension's events in one format. It is safe for concurrent use.
type DimensionCodec[R dimension.Row] struct {
	reader *reader
	read   RowReader[R]
}

// NewDimensionCodec returns the codec of a format. Its error is a *SettingError.
func NewDimensionCodec[R dimension.Row](read RowReader[R], format Format, mapping Mapping) (*DimensionCodec[R], error) {
	r, err := newReader(format, mapping, func(o *Object) { read(o, event.Metadata{}) })
	if err != nil {
		return nil, err
	}
	return &DimensionCodec[R]{reader: r, read: read}, nil
}

// Decode is a ports.DimensionDecoder. For the event's time, see [DimensionMetadata].
func (c *DimensionCodec[R]) Decode(m event.Message) (R, event.Metadata, error) {
	in := c.reader.open(m)
	defer in.close()
	meta, err := in.dimensionMetadata()
	row := c.read(&in.event, meta)
	return row, meta, cmp.Or(in.err(), err)
}

// Inspect says how messages of the named dimension fit the format.
func (c *DimensionCodec[R]) Inspect(name string, messages []event.Message) Inspection {
	return inspect(c.reader, name, messages, func(in *reading) { _, _ = in.dimensionMetadata() }) // the notes have the error
}
