// Package declared turns an event into the row of a table whose columns name its fields.
package declared

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/decode"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/jsonpath"
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/scalar"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

// WithoutTable returns a reader that takes each field that the mapping names for a column of text.
// Its error is what is wrong with the format and the mapping whatever the table.
func WithoutTable(format decode.Format, mapping decode.Mapping) (*decode.Reader, error) {
	names := slices.Sorted(maps.Keys(mapping.Fields))
	names = slices.AppendSeq(names, maps.Keys(mapping.Enums))
	return decode.NewReader(format, mapping, func(o *decode.Object) {
		for _, name := range names {
			o.NoteText(name)
			o.Field(name)
		}
	})
}

// MayRename reports whether mapping a column to the field of its own name may have an effect. It has
// for the key and the version, which are otherwise Id and Version, and any column may be the key.
func MayRename(column string) bool {
	return !jsonpath.Equal(column, "Id") && !jsonpath.Equal(column, "Version")
}

// Reader reads the records of one table. It is safe for concurrent use.
type Reader struct {
	schema                *dimension.Schema
	idField, versionField string
	// holdsText says of each column whether it is text, or an array or map of texts.
	holdsText []bool
	// required says of each column whether an event must have its field.
	required []bool
}

// NewReader returns the Reader of a table.
func NewReader(schema *dimension.Schema, mapping decode.Mapping) *Reader {
	r := &Reader{
		schema:       schema,
		idField:      fieldName(mapping, schema.Key, "Id"),
		versionField: fieldName(mapping, schema.Roles().Version, "Version"),
	}
	for _, c := range schema.Columns {
		leaf := c.Type
		for leaf.Elem != nil {
			leaf = leaf.Elem
		}
		r.holdsText = append(r.holdsText, leaf.Kind == column.Text || leaf.Kind == column.Enum)
		r.required = append(r.required, !c.Optional() && !skips(mapping, c.Name))
	}
	return r
}

func skips(mapping decode.Mapping, columnName string) bool {
	for name, place := range mapping.Fields {
		if jsonpath.Equal(name, columnName) && decode.IsNone(place) {
			return true
		}
	}
	return false
}

// fieldName lets a mapping call the key and the version by their columns' names.
func fieldName(mapping decode.Mapping, columnName, usualName string) string {
	for name := range mapping.Fields {
		if jsonpath.Equal(name, columnName) {
			return columnName
		}
	}
	return usualName
}

var cellBuffers = sync.Pool{New: func() any { return new([]byte) }}

// Read returns the record of an event that has the given time. o notes any fault.
func (r *Reader) Read(o *decode.Object, at time.Time) dimension.Record {
	record := dimension.Record{ID: decode.Required(o, r.idField, scalar.GUID), UpsertedAt: r.schema.Round(at), Schema: r.schema}
	buffer := cellBuffers.Get().(*[]byte) //nolint:forcetypeassert // The pool holds nothing else.
	defer cellBuffers.Put(buffer)
	w := cellWriter{Object: o}
	if value := o.RequiredField(r.versionField); value != nil {
		record.SourceVersion = decode.Convert(o, r.versionField, value, scalar.Int)
		if _, fits := r.schema.Version.AppendInt((*buffer)[:0], record.SourceVersion); !fits {
			w.failMisfit(r.versionField, r.schema.Version, value)
		}
	}

	cells := (*buffer)[:0]
	for i := range r.schema.Columns {
		c := &r.schema.Columns[i]
		if r.holdsText[i] {
			o.NoteText(c.Name)
		}
		value := o.FieldOrNull(c.Name)
		none := value == nil || value.Kind() == 'n' || c.Type.Kind == column.UUID && c.Optional() && scalar.IsNoGUID(value)
		switch {
		case !none:
			cells = w.append(cells, c.Name, c.Type, value)
		case r.required[i]:
			o.FailMissing(c.Name)
		case c.Type.Nullable && value != nil: // An event that says null means it.
			cells = c.Type.AppendEmpty(cells)
		case c.Default != nil:
			cells = append(cells, c.Default...)
		default:
			cells = c.Type.AppendEmpty(cells)
			record.Omitted |= c.Computed
		}
	}
	*buffer = cells
	record.Cells = make([]byte, len(cells))
	copy(record.Cells, cells)
	record.Unknown = w.unknown
	return record
}
