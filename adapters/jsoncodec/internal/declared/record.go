// Package declared turns an event into the row of a table whose columns name its fields.
package declared

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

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
	sources               []source // one for each column
	// nests is the number of Nested columns.
	nests int
	zones map[*column.Type]*time.Location
}

// source says how an event fills a column.
type source struct {
	// holdsText says that the column is text, or has texts within it.
	holdsText bool
	// required says that an event must have the field.
	required bool
	// path is the parts of a name with dots, or nil.
	path jsonpath.Path
	// nest is the Nested column that this is a part of, or nil.
	nest *nest
}

// NewReader returns the Reader of a table, or says why events cannot fill its columns.
func NewReader(schema *dimension.Schema, format decode.Format, mapping decode.Mapping) (*Reader, error) {
	r := &Reader{
		schema:       schema,
		idField:      fieldName(mapping, schema.Key, "Id"),
		versionField: fieldName(mapping, schema.Roles().Version, "Version"),
	}
	for _, c := range schema.Columns {
		r.sources = append(r.sources, source{
			holdsText: c.Type.Has(column.Text) || c.Type.Has(column.Enum),
			required:  !c.Optional() && !skips(mapping, c.Name),
			path:      dottedPath(c.Name),
		})
	}
	r.findNests()
	if format.TimeZone != nil {
		return r, nil
	}
	var err error
	r.zones, err = loadZones(schema.Columns)
	return r, err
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
	w := cellWriter{Object: o, zones: r.zones}
	if value := o.RequiredField(r.versionField); value != nil {
		record.SourceVersion = decode.Convert(o, r.versionField, value, scalar.Int)
		if _, fits := r.schema.Version.AppendInt((*buffer)[:0], record.SourceVersion); !fits {
			w.failMisfit(r.versionField, r.schema.Version, value)
		}
	}

	cells := (*buffer)[:0]
	lengths := make([]nestLength, r.nests)
	for i := range r.schema.Columns {
		c, from := &r.schema.Columns[i], &r.sources[i]
		if from.holdsText {
			o.NoteText(c.Name)
		}
		start := len(cells)
		value := r.field(o, i)
		if value != nil && !from.required && w.isStandIn(c.Type, value) {
			value = standInFor(c.Type)
		}
		switch {
		case value != nil && value.Kind() != 'n':
			cells = w.append(cells, c.Name, c.Type, value)
		case from.required:
			o.FailMissing(c.Name)
		case c.Type.Nullable && value != nil: // An event that says null means it.
			cells = c.Type.AppendEmpty(cells)
		case c.Default != nil:
			cells = append(cells, c.Default...)
		case from.nest != nil && c.Computed == 0 && (c.Type.Elem.Optional() || o.Skips(c.Name)):
			cells = r.appendBlanks(cells, o, c.Type, from.nest)
		default:
			cells = c.Type.AppendEmpty(cells)
			record.Omitted |= c.Computed
		}
		if from.nest != nil && record.Omitted&c.Computed == 0 {
			lengths[from.nest.index].check(o, c.Name, cells[start:])
		}
	}
	*buffer = cells
	record.Cells = make([]byte, len(cells))
	copy(record.Cells, cells)
	record.Unknown = w.unknown
	return record
}

// field returns the value for the column with that index, or nil if it is absent.
func (r *Reader) field(o *decode.Object, i int) jsontext.Value {
	c := &r.schema.Columns[i]
	return o.NestedField(c.Name, r.sources[i].path, c.Type.Kind == column.Array)
}

// standInFor returns what a stand-in means: the empty GUID is null, and the least time is absent.
func standInFor(t *column.Type) jsontext.Value {
	if t.Kind == column.UUID {
		return null
	}
	return nil
}
