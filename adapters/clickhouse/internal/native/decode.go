package native

import (
	"fmt"
	"reflect"
	"time"

	"github.com/uptrace/go-clickhouse/ch/chschema"
)

// decoder collects the rows of a result, as a ch.Model.
type decoder struct {
	columns []Column
	result  Result
}

// ScanBlock fills fresh rows, since for a NULL the client leaves a field as it was.
func (d *decoder) ScanBlock(block *chschema.Block) error {
	if block.NumRow == 0 {
		return nil
	}
	if len(block.Columns) != len(d.columns) {
		return fmt.Errorf("got %d columns, want %d", len(block.Columns), len(d.columns))
	}
	start := d.result.Len()
	d.result.Resize(start + block.NumRow)
	for i, c := range d.columns {
		cell := func(row int) reflect.Value { return d.result.Cell(start+row, i) }
		if err := decodeColumn(c.Type, block.Columns[i], block.NumRow, cell); err != nil {
			return fmt.Errorf("column %s: %w", c.Name, err)
		}
	}
	return nil
}

func decodeColumn(t Type, in *chschema.Column, rows int, cell func(row int) reflect.Value) error {
	assign, sent := in.ConvertAssign, t
	if t.Scalar == Time {
		sent.Scalar = Int64
		assign = func(i int, field reflect.Value) error {
			if nanos, notNull := in.Index(i).(int64); notNull {
				setTime(field, time.Unix(0, nanos).UTC())
			}
			return nil
		}
	}
	if !sent.Fits(in.Type) {
		return fmt.Errorf("got %s, want %s", in.Type, sent)
	}
	for i := range rows {
		if err := assign(i, cell(i)); err != nil {
			return err
		}
	}
	return nil
}

func setTime(field reflect.Value, at time.Time) {
	value := reflect.ValueOf(&at)
	if field.Kind() != reflect.Pointer {
		value = value.Elem()
	}
	field.Set(value)
}
