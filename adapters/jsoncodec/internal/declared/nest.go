package declared

import (
	"github.com/pin-chessboard/pinsync/adapters/jsoncodec/internal/decode"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// nest is a Nested column, which the table keeps as an array for each part, such as Rooms.Kind
// and Rooms.Area. The server refuses a row in which their lengths differ.
type nest struct {
	index   int
	columns []int
}

// findNests groups the arrays by the name before their first dot, as the server does.
func (r *Reader) findNests() {
	nests := map[string]*nest{}
	for i, c := range r.schema.Columns {
		from := &r.sources[i]
		if from.path == nil || c.Type.Kind != column.Array {
			continue
		}
		if nests[from.path[0]] == nil {
			nests[from.path[0]] = &nest{index: len(nests)}
		}
		from.nest = nests[from.path[0]]
		from.nest.columns = append(from.nest.columns, i)
	}
	r.nests = len(nests)
}

// appendBlanks adds a part that the event lacks, with as many empty elements as the other parts have.
func (r *Reader) appendBlanks(dst []byte, o *decode.Object, t *column.Type, n *nest) []byte {
	length := 0
	for _, i := range n.columns {
		length = max(length, len(o.AsElements(r.schema.Columns[i].Name, r.field(o, i))))
	}
	dst = t.AppendLen(dst, length)
	for range length {
		dst = t.Elem.AppendEmpty(dst)
	}
	return dst
}

// nestLength is the length that the first part of a Nested column has in one event.
type nestLength struct {
	first  string
	length int
}

// check notes a fault if a part's cell has another length than the first.
func (l *nestLength) check(o *decode.Object, name string, cell []byte) {
	cells := column.NewReader(cell)
	l.compare(o, name, cells.Len())
}

func (l *nestLength) compare(o *decode.Object, name string, length int) {
	if l.first == "" {
		*l = nestLength{first: name, length: length}
	}
	if length != l.length {
		o.Failf(event.CodeInvalidField, name, "must have as many elements as %s, which has %d, not %d", l.first, l.length, length)
	}
}
