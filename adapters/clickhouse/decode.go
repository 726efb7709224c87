package clickhouse

import (
	"fmt"
	"reflect"
	"time"

	"github.com/uptrace/go-clickhouse/ch/chschema"
)

// decoder collects the rows of a result, as a ch.Model.
type decoder[T any] struct {
	columns layout
	rows    []T
}

// ScanBlock fills fresh rows, since for a NULL the client leaves a field as it was.
func (d *decoder[T]) ScanBlock(block *chschema.Block) error {
	if block.NumRow == 0 {
		return nil
	}
	if len(block.Columns) != len(d.columns) {
		return fmt.Errorf("got %d columns, want %d", len(block.Columns), len(d.columns))
	}
	start := len(d.rows)
	d.rows = append(d.rows, make([]T, block.NumRow)...)
	rows := reflect.ValueOf(d.rows[start:])
	for i, c := range d.columns {
		if err := decodeColumn(c, block.Columns[i], rows); err != nil {
			return fmt.Errorf("column %s: %w", c.name, err)
		}
	}
	return nil
}

func decodeColumn(c column, in *chschema.Column, rows reflect.Value) error {
	assign, sent := in.ConvertAssign, c
	if c.scalar == typeTime {
		sent.scalar = typeInt64
		assign = func(i int, field reflect.Value) error {
			if nanos, notNull := in.Index(i).(int64); notNull {
				setTime(field, time.Unix(0, nanos).UTC())
			}
			return nil
		}
	}
	if !sent.fits(in.Type) {
		return fmt.Errorf("got %s, want %s", in.Type, sent.sqlType())
	}
	for i := range rows.Len() {
		if err := assign(i, rows.Index(i).FieldByIndex(c.field.Index)); err != nil {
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
