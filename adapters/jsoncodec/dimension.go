package jsoncodec

import (
	"errors"
	"fmt"
	"maps"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/advice"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/declared"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/decode"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/jsonpath"
	"github.com/pin-chessboard/pinsync/domain/definition"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// RowReader makes a dimension's row with the getters of o. meta.Time is its UpsertedAt.
// It must ask for every field, also of an empty or broken event, and not keep o.
type RowReader[R dimension.Row] func(o *Object, meta event.Metadata) R

// DimensionCodec reads a dimension's events in one format. It is safe for concurrent use.
type DimensionCodec[R dimension.Row] struct {
	reader     *decode.Reader
	read       RowReader[R]
	definition definition.Definition
}

// NewDimensionCodec returns the codec of a format. The mapping may also give none for a column
// of the table that read knows nothing of. Its error is a *SettingError.
func NewDimensionCodec[R dimension.Row](read RowReader[R], format Format, mapping Mapping) (*DimensionCodec[R], error) {
	readFields := fieldsOf(read)
	mapping, extraColumns := decode.WithoutExtraColumns(mapping, readFields)
	reader, err := decode.NewReader(format, mapping, readFields)
	if err != nil {
		return nil, err
	}
	d := definition.Merge(reader.FormatDefinition(), reader.MappingDefinition(jsonpath.Fold, never))
	d[definition.DecoderKey] = definition.GoCode
	for _, column := range extraColumns {
		d[definition.FieldsPrefix+jsonpath.Fold(column)] = definition.None
	}
	return &DimensionCodec[R]{reader: reader, read: read, definition: d}, nil
}

func fieldsOf[R dimension.Row](read RowReader[R]) func(*decode.Object) {
	return func(o *decode.Object) { read((*Object)(o), event.Metadata{}) }
}

// Definition is the Format of an app.DimensionConfig whose decoder is c's. A RowReader of your own
// is Go code in it.
func (c *DimensionCodec[R]) Definition() definition.Definition { return maps.Clone(c.definition) }

// Decode is a ports.DimensionDecoder. For the event's time, see [DimensionMetadata].
func (c *DimensionCodec[R]) Decode(m event.Message) (R, event.Metadata, error) {
	in := c.reader.Open(m)
	defer in.Close()
	meta, metaErr := in.DimensionMetadata()
	row := c.read((*Object)(&in.Event), meta)
	if err := in.Err(); err != nil {
		return row, meta, err
	}
	return row, meta, metaErr
}

// Inspect says how messages of the named dimension fit the format.
func (c *DimensionCodec[R]) Inspect(name string, messages []event.Message) Inspection {
	return advice.Inspect(c.reader, name, messages, func(in *decode.Message) {
		_, _ = in.DimensionMetadata() // A bad time is in the notes too.
	})
}

// DimensionMetadata reads the headers of a dimension's event, for a decoder of your own.
// Its Time, which is the row's UpsertedAt, is CreatedAt, else OccurredAt, else the Kafka
// timestamp. That time decides which row wins, so one that does not parse is an *event.Defect.
func DimensionMetadata(m event.Message) (event.Metadata, error) { return decode.DimensionHeaders(m) }

// Declared reads the events of a dimension whose table names the fields. The zero value
// reads the default format.
type Declared struct {
	Format  Format
	Mapping Mapping
}

// Check finds what is wrong with d whatever the table. Its error is a *SettingError.
func (d Declared) Check() error {
	_, err := declared.WithoutTable(d.Format, d.Mapping)
	return err
}

// Definition is the Format of an app.DimensionConfig whose decoder is d's. It is nil if Check fails.
func (d Declared) Definition() definition.Definition {
	reader, err := declared.WithoutTable(d.Format, d.Mapping)
	if err != nil {
		return nil
	}
	own := definition.Merge(reader.FormatDefinition(), reader.MappingDefinition(jsonpath.Fold, declared.MayRename))
	own[definition.DecoderKey] = declaredDecoder
	return own
}

// Codec returns the codec of a table's records. Its error is a *SettingError, unless the columns
// cannot be filled whatever the mapping.
func (d Declared) Codec(schema *dimension.Schema) (*DimensionCodec[dimension.Record], error) {
	records, err := declared.NewReader(schema, d.Format, d.Mapping)
	if err != nil {
		return nil, err
	}
	read := func(o *Object, meta event.Metadata) dimension.Record { return records.Read(o.core(), meta.Time) }
	reader, err := decode.NewReader(d.Format, d.Mapping, fieldsOf(read))
	if err != nil {
		return nil, err
	}
	return &DimensionCodec[dimension.Record]{reader: reader, read: read, definition: d.Definition()}, nil
}

// Decoder is a ports.DeclaredDecoder.
func (d Declared) Decoder(schema *dimension.Schema) (ports.DimensionDecoder[dimension.Record], error) {
	return decoderOf(d.Codec(schema))
}

func decoderOf[R dimension.Row](codec *DimensionCodec[R], err error) (ports.DimensionDecoder[R], error) {
	if _, setting := errors.AsType[*SettingError](err); setting {
		return nil, fmt.Errorf("the mapping does not fit the table's columns: %w", err)
	}
	if err != nil {
		return nil, err
	}
	return codec.Decode, nil
}
