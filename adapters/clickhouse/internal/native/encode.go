package native

import (
	"encoding/binary"
	"errors"
	"strings"

	"github.com/uptrace/go-clickhouse/ch/chproto"
	"github.com/uptrace/go-clickhouse/ch/chschema"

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

func (v *values) write(w *chproto.Writer) {
	if v != nil {
		w.Write(v.nulls)
		w.Write(v.data)
		v.keys.write(w)
		v.elems.write(w)
	}
}

// sent is a column that the client can send, and nothing else.
type sent struct {
	chschema.Columnar
	values *values
	rows   int
}

func (s sent) Len() int { return s.rows }

func (s sent) WriteTo(w *chproto.Writer) error {
	s.values.write(w)
	return nil
}

// encoded is a block to insert, as a ch.TableModel.
type encoded struct {
	table *chschema.Table
	block *chschema.Block
}

func (e encoded) Table() *chschema.Table                  { return e.table }
func (e encoded) Block([]*chschema.Field) *chschema.Block { return e.block }
func (encoded) ScanBlock(*chschema.Block) error           { return errors.ErrUnsupported }

func (b *Block) encoded() encoded {
	e := encoded{table: new(chschema.Table), block: new(chschema.Block)}
	for i, c := range b.columns {
		if !c.Omit {
			e.table.Fields = append(e.table.Fields, &chschema.Field{Column: chschema.Safe(Quote(c.Name))})
			e.block.Columns = append(e.block.Columns, &chschema.Column{Name: c.Name, Type: c.Type.Name, Columnar: sent{values: b.values[i], rows: b.rows}})
		}
	}
	return e
}

var nameEscapes = strings.NewReplacer(`\`, `\\`, "`", "\\`")

// Quote returns any name as it stands in a statement.
func Quote(name string) string { return "`" + nameEscapes.Replace(name) + "`" }
