package native

import (
	"encoding/binary"
	"strings"

	"github.com/pin-chessboard/pinsync/domain/column"
)

// Column is a column of a block.
type Column struct {
	Name string
	// Type is sent by its Name, which must lack LowCardinality. The server adds that.
	Type *column.Type
	// Omit leaves the column to its DEFAULT. Rows still have a cell for it.
	Omit bool
}

// Block is rows to insert, laid out by column.
type Block struct {
	columns []Column
	values  []*values
	rows    int
	garbled bool
}

// NewBlock returns a block with no rows.
func NewBlock(columns []Column) *Block {
	b := &Block{columns: columns}
	for _, c := range columns {
		b.values = append(b.values, newValues(c.Type))
	}
	return b
}

// Add copies a row, which is one cell for each column.
func (b *Block) Add(row []byte) {
	cells := column.NewReader(row)
	for _, v := range b.values {
		v.add(&cells)
	}
	b.rows++
	b.garbled = b.garbled || !cells.Done()
}

// values are those of one column, or of the keys or elements of one.
type values struct {
	of          *column.Type
	nulls, data []byte
	zero        []byte // stands in data for a NULL
	end         uint64 // of the last array or map, among the elements
	keys, elems *values
}

func newValues(t *column.Type) *values {
	if t == nil {
		return nil
	}
	return &values{of: t, zero: t.AppendZero(nil), keys: newValues(t.Key), elems: newValues(t.Elem)}
}

func (v *values) add(cells *column.Reader) {
	if cells.Null(v.of) {
		v.nulls, v.data = append(v.nulls, 1), append(v.data, v.zero...)
		return
	}
	if v.of.Nullable {
		v.nulls = append(v.nulls, 0)
	}
	if v.elems == nil {
		v.data = append(v.data, cells.Raw(v.of)...)
		return
	}
	for range cells.Len() {
		if v.end++; v.keys != nil {
			v.keys.add(cells)
		}
		v.elems.add(cells)
	}
	v.data = binary.LittleEndian.AppendUint64(v.data, v.end)
}

func (v *values) write(w *strings.Builder) {
	if v != nil {
		w.Write(v.nulls)
		w.Write(v.data)
		v.keys.write(w)
		v.elems.write(w)
	}
}

func (v *values) size() int {
	if v == nil {
		return 0
	}
	return len(v.nulls) + len(v.data) + v.keys.size() + v.elems.size()
}

// statement returns an INSERT with the block after it, in the Native format. The server
// reads no SQL past the format's name, so text stays text. The client's own insert will not
// do: it panics on a table with a type that it lacks, and takes any answer for success.
func (b *Block) statement(table string) string {
	var names []string
	var w strings.Builder
	size := 0
	for i, c := range b.columns {
		if !c.Omit {
			names, size = append(names, Quote(c.Name)), size+2*len(c.Name)+len(c.Type.Name)+b.values[i].size()+8
		}
	}
	w.Grow(size + len(table) + 64)
	number := func(n int) { w.Write(binary.AppendUvarint(nil, uint64(n))) } //nolint:gosec // A length.
	w.WriteString("INSERT INTO " + table + " (" + strings.Join(names, ", ") + ") FORMAT Native\n")
	number(len(names))
	number(b.rows)
	for i, c := range b.columns {
		if c.Omit {
			continue
		}
		for _, text := range [...]string{c.Name, c.Type.Name} {
			number(len(text))
			w.WriteString(text)
		}
		b.values[i].write(&w)
	}
	return w.String()
}

var nameEscapes = strings.NewReplacer(`\`, `\\`, "`", "\\`")

// Quote returns any name as it stands in a statement.
func Quote(name string) string { return "`" + nameEscapes.Replace(name) + "`" }
