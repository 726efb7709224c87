package native

import (
	"errors"
	"math"
	"reflect"
	"time"

	"github.com/uptrace/go-clickhouse/ch/chschema"

	"github.com/pin-chessboard/pinsync/domain/event"
)

// encoded is a block to insert, as a ch.TableModel.
type encoded struct {
	table *chschema.Table
	block *chschema.Block
}

func (e encoded) Table() *chschema.Table                  { return e.table }
func (e encoded) Block([]*chschema.Field) *chschema.Block { return e.block }
func (encoded) ScanBlock(*chschema.Block) error           { return errors.ErrUnsupported }

// encode copies rows into a block. It returns an *event.Defect for a value that
// its column cannot hold.
func encode(columns []Column, rows Rows) (encoded, error) {
	e := encoded{table: new(chschema.Table), block: new(chschema.Block)}
	for i, c := range columns {
		out, err := encodeColumn(c, rows, i)
		if err != nil {
			return encoded{}, err
		}
		e.table.Fields = append(e.table.Fields, &chschema.Field{Column: chschema.Safe("`" + c.Name + "`")})
		e.block.Columns = append(e.block.Columns, out)
	}
	return e, nil
}

func encodeColumn(c Column, rows Rows, column int) (*chschema.Column, error) {
	out := &chschema.Column{Name: c.Name, Type: c.Type.String()}
	if c.Type.LowCardinality {
		out.Type = LowCardinalityString
	}
	switch {
	// On the wire a DateTime64(9) is an Int64. The client's own column for it loses
	// the precision if the type has a zone or is Nullable.
	case c.Type.Scalar == Time && c.Type.Nullable:
		out.Columnar = chschema.NewNullableColumnFunc(chschema.NewInt64Column)()
	case c.Type.Scalar == Time:
		out.Columnar = chschema.NewInt64Column()
	default:
		out.Columnar = chschema.NewColumn(out.Type, nil)
	}
	out.ResetForWriting(rows.Len())

	var nanos int64
	for i := range rows.Len() {
		value := rows.Cell(i, column)
		if at, ok := timeIn(value); ok {
			if !storable(at) {
				return nil, event.Defectf(event.CodeStoreRefused,
					"%s %s is outside the years 1900 to 2262", c.Name, at.UTC().Format(time.RFC3339))
			}
			nanos = at.UnixNano()
			if value = reflect.ValueOf(&nanos); !c.Type.Nullable {
				value = value.Elem()
			}
		}
		out.AppendValue(value)
	}
	return out, nil
}

// timeIn returns the time that value holds or points to.
func timeIn(value reflect.Value) (time.Time, bool) {
	if value = reflect.Indirect(value); value.Kind() != reflect.Struct {
		return time.Time{}, false
	}
	return reflect.TypeAssert[time.Time](value)
}

// storable reports whether at is in the range of DateTime64(9). Beyond it, a
// count of nanoseconds wraps around.
func storable(at time.Time) bool {
	const startOf1900 = -2_208_988_800
	return at.Unix() >= startOf1900 && !at.After(time.Unix(0, math.MaxInt64))
}
