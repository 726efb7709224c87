package jsoncodec

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

// Declared reads the events of a dimension whose table names the fields. The zero value
// reads the default format.
type Declared struct {
	Format  Format
	Mapping Mapping
}

// Check finds what is wrong with d whatever the table. Its error is a *SettingError.
func (d Declared) Check() error {
	_, err := newReader(d.Format, d.Mapping, func(o *Object) {
		for _, name := range slices.Concat(slices.Collect(maps.Keys(d.Mapping.Fields)), slices.Collect(maps.Keys(d.Mapping.Enums))) {
			o.Text(name)
		}
	})
	return err
}

// Codec returns the codec of a table's records. Its error is a *SettingError.
func (d Declared) Codec(schema *dimension.Schema) (*DimensionCodec[dimension.Record], error) {
	r := &recordReader{schema: schema, id: d.fieldOf(schema.Key, "Id"), version: d.fieldOf("SourceVersion", "Version")}
	for _, c := range schema.Columns {
		leaf := c.Type
		for leaf.Elem != nil {
			leaf = leaf.Elem
		}
		r.columns = append(r.columns, columnReader{Column: c, isText: leaf.Kind == column.Text || leaf.Kind == column.Enum})
	}
	return NewDimensionCodec(r.read, d.Format, d.Mapping)
}

// Decoder is a ports.DeclaredDecoder.
func (d Declared) Decoder(schema *dimension.Schema) (ports.DimensionDecoder[dimension.Record], error) {
	codec, err := d.Codec(schema)
	if err != nil {
		return nil, fmt.Errorf("the mapping does not fit the table's columns, as they were at the start: %w", err)
	}
	return codec.Decode, nil
}

// fieldOf lets a mapping call the key and the version by their columns' names.
func (d Declared) fieldOf(column, field string) string {
	for name := range d.Mapping.Fields {
		if fold(name) == fold(column) {
			return column
		}
	}
	return field
}

type recordReader struct {
	schema      *dimension.Schema
	id, version string
	columns     []columnReader
}

type columnReader struct {
	dimension.Column
	isText bool // or holds texts
}

var cellBuffers = sync.Pool{New: func() any { return new([]byte) }}

// read is a RowReader.
func (r *recordReader) read(o *Object, meta event.Metadata) dimension.Record {
	record := dimension.Record{ID: o.GUID(r.id), UpsertedAt: meta.Time.Truncate(r.schema.Time.Tick())}
	buffer := cellBuffers.Get().(*[]byte) //nolint:forcetypeassert // The pool holds nothing else.
	defer cellBuffers.Put(buffer)
	w := cellWriter{Object: o}
	if value := o.required(r.version); value != nil {
		record.SourceVersion = convert(o, r.version, value, intType)
		if _, fits := r.schema.Version.AppendInt((*buffer)[:0], record.SourceVersion); !fits {
			w.misfit(r.version, r.schema.Version, value)
		}
	}

	cells := (*buffer)[:0]
	for i := range r.columns {
		c := &r.columns[i]
		if c.isText {
			o.notes.askedText(c.Name)
		}
		value := o.fieldOrNull(c.Name)
		none := value == nil || value.Kind() == 'n' || c.Type.Kind == column.UUID && c.Optional() && isNoGUID(value)
		switch {
		case !none:
			cells = w.append(cells, c.Name, c.Type, value)
		case !c.Optional():
			o.failMissing(c.Name)
		case c.Type.Nullable && value != nil: // An event that says null means it.
			cells = c.Type.AppendEmpty(cells)
		case c.Default != nil:
			cells = append(cells, c.Default...)
		default:
			cells, record.Omitted = c.Type.AppendEmpty(cells), record.Omitted|c.Computed
		}
	}
	*buffer = cells
	record.Cells, record.Unknown = append(make([]byte, 0, len(cells)), cells...), w.unknown
	return record
}
