package native

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/pin-chessboard/pinsync/domain/column"
)

// Column is a column of a block.
type Column struct {
	Name string
	// Type is sent by its Name, which may leave LowCardinality to the server.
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
	hasJSON bool
	// apart are the rows that are sent as blocks of their own, in the Native format. rows counts them too.
	apart     []byte
	apartRows int
}

// NewBlock returns a block with no rows.
func NewBlock(columns []Column) *Block {
	b := &Block{columns: columns}
	for _, c := range columns {
		b.values = append(b.values, newValues(c.Type))
		b.hasJSON = b.hasJSON || c.Type.Has(column.JSON)
	}
	return b
}

// Add copies a row, which is one cell for each column.
func (b *Block) Add(row []byte) {
	if !b.hasJSON || !ParsedApart(row) {
		b.add(row)
		return
	}
	own := NewBlock(b.columns)
	own.add(row)
	b.apart = append(b.apart, own.after("")...)
	b.apartRows++
	b.rows++
	b.garbled = b.garbled || own.garbled
}

func (b *Block) add(row []byte) {
	cells := column.NewReader(row)
	for _, v := range b.values {
		v.add(&cells)
	}
	b.rows++
	b.garbled = b.garbled || !cells.Done()
}

// statement returns an INSERT with the block after it, in the Native format. The server
// reads no SQL past the format's name, so text stays text. The client's own insert will not
// do: it panics on a table with a type that it lacks, and takes any answer for success.
func (b *Block) statement(table string) string {
	var names []string
	for _, c := range b.columns {
		if !c.Omit {
			names = append(names, Quote(c.Name))
		}
	}
	return b.after("INSERT INTO " + table + " (" + strings.Join(names, ", ") + ") FORMAT Native\n")
}

// table returns the block as it stands after FROM.
func (b *Block) table() string {
	var structure []string // Left to infer the types, the server may make them Nullable.
	for _, c := range b.columns {
		if !c.Omit {
			structure = append(structure, Quote(c.Name)+" "+c.Type.Name)
		}
	}
	return fmt.Sprintf("format(Native, unhex('%x'), unhex('%x'))", strings.Join(structure, ", "), b.after(""))
}

// after returns prefix and then the block, in the Native format.
func (b *Block) after(prefix string) string {
	var w strings.Builder
	sent := 0
	size := len(prefix) + len(b.apart) + 2*binary.MaxVarintLen64
	for i, c := range b.columns {
		if !c.Omit {
			sent++
			size += len(c.Name) + len(c.Type.Name) + b.values[i].size() + 8
		}
	}
	w.Grow(size)
	number := func(n int) { w.Write(binary.AppendUvarint(nil, uint64(n))) } //nolint:gosec // A length.
	w.WriteString(prefix)
	w.Write(b.apart)
	if b.apartRows == b.rows {
		return w.String()
	}
	number(sent)
	number(b.rows - b.apartRows)
	for i, c := range b.columns {
		if c.Omit {
			continue
		}
		for _, text := range [...]string{c.Name, c.Type.Name} {
			number(len(text))
			w.WriteString(text)
		}
		b.values[i].writePrefix(&w)
		b.values[i].write(&w)
	}
	return w.String()
}

var nameEscapes = strings.NewReplacer(`\`, `\\`, "`", "\\`")

// Quote returns any name as it stands in a statement.
func Quote(name string) string { return "`" + nameEscapes.Replace(name) + "`" }
