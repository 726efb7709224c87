package native

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/pin-chessboard/pinsync/domain/column"
)

// values are those of one column, or of the keys, the elements or a field of one.
type values struct {
	of          *column.Type
	nulls, data []byte
	zero        []byte // stands in data for a NULL
	end         uint64 // of the last array or map, among the elements
	keys, elems *values
	fields      []*values // of a tuple
	// indexed values are LowCardinality. Their data is the dictionary, whose repeats the server drops.
	indexed bool
	indexes []byte
}

// The LowCardinality format.
const (
	dictionaryVersion = 1
	// ownDictionary says that the indexes have 64 bits, and that a new dictionary comes with them.
	ownDictionary = 3 | 1<<9 | 1<<10
	indexSize     = 8
)

// jsonAsText says that a JSON column comes as strings, which the server parses.
const jsonAsText = 1

func newValues(t *column.Type) *values {
	if t == nil {
		return nil
	}
	v := &values{
		of: t, zero: t.AppendZero(nil), keys: newValues(t.Key), elems: newValues(t.Elem),
		indexed: strings.HasPrefix(t.Name, "LowCardinality("),
	}
	for _, f := range t.Fields {
		v.fields = append(v.fields, newValues(f.Type))
	}
	return v
}

func (v *values) add(cells *column.Reader) {
	null := cells.Null(v.of)
	switch {
	case v.indexed && null:
		v.indexes = binary.LittleEndian.AppendUint64(v.indexes, 0)
	case v.indexed:
		v.indexes = binary.LittleEndian.AppendUint64(v.indexes, uint64(len(v.indexes))/indexSize+1)
	case null:
		v.nulls = append(v.nulls, 1)
	case v.of.Nullable:
		v.nulls = append(v.nulls, 0)
	}
	switch {
	case null:
		v.data = append(v.data, v.zero...)
	case v.fields != nil:
		for _, f := range v.fields {
			f.add(cells)
		}
	case v.elems == nil:
		cell := cells.Raw(v.of)
		if len(v.data)+len(cell) > cap(v.data) { // append grows a large slice by only a quarter.
			v.data = slices.Grow(v.data, len(v.data))
		}
		v.data = append(v.data, cell...)
	default:
		for range cells.Len() {
			if v.end++; v.keys != nil {
				v.keys.add(cells)
			}
			v.elems.add(cells)
		}
		v.data = binary.LittleEndian.AppendUint64(v.data, v.end)
	}
}

// writePrefix writes what comes before all of a column's data.
func (v *values) writePrefix(w *strings.Builder) {
	if v == nil {
		return
	}
	if v.indexed {
		writeUint64(w, dictionaryVersion)
	}
	if v.of.Kind == column.JSON {
		writeUint64(w, jsonAsText)
	}
	v.keys.writePrefix(w)
	v.elems.writePrefix(w)
	for _, f := range v.fields {
		f.writePrefix(w)
	}
}

func (v *values) write(w *strings.Builder) {
	switch {
	case v == nil:
	case !v.indexed:
		w.Write(v.nulls)
		w.Write(v.data)
		v.keys.write(w)
		v.elems.write(w)
		for _, f := range v.fields {
			f.write(w)
		}
	case len(v.indexes) > 0:
		count := uint64(len(v.indexes)) / indexSize
		writeUint64(w, ownDictionary)
		writeUint64(w, count+1)
		w.Write(v.zero) // The first entry stands for NULL.
		w.Write(v.data)
		writeUint64(w, count)
		w.Write(v.indexes)
	}
}

func writeUint64(w *strings.Builder, n uint64) { w.Write(binary.LittleEndian.AppendUint64(nil, n)) }

// size is about what write writes.
func (v *values) size() int {
	if v == nil {
		return 0
	}
	size := len(v.nulls) + len(v.data) + len(v.indexes) + v.keys.size() + v.elems.size()
	for _, f := range v.fields {
		size += f.size()
	}
	return size
}
