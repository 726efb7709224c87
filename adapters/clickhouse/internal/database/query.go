package database

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/layout"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
	"github.com/pin-chessboard/pinsync/domain/column"
)

// DecodeRows makes a T of each text, which must hold just the cells that decode reads.
func DecodeRows[T any](texts []string, decode func(*column.Reader, *T) error) ([]T, error) {
	var buffer []byte
	var cells column.Reader
	rows := make([]T, len(texts))
	for i, text := range texts {
		buffer = append(buffer[:0], text...)
		cells = column.NewReader(buffer)
		if err := decode(&cells, &rows[i]); err != nil {
			return nil, err
		}
		if !cells.Done() {
			return nil, errors.New("a row does not have the columns that were asked for")
		}
	}
	return rows, nil
}

// Insert adds structs to one of our own tables, and returns nil only if the server has stored them.
func Insert[T any](ctx context.Context, db *DB, table string, rows []T) error {
	block, err := blockOf(rows)
	if err != nil {
		return err
	}
	return db.Pool.Insert(ctx, db.Qualify(table), block)
}

// InsertOnce is Insert for one row, which the table drops if it remembers an insert with that token.
func InsertOnce[T any](ctx context.Context, db *DB, table, token string, row T) error {
	block, err := blockOf([]T{row})
	if err != nil {
		return err
	}
	return db.Pool.InsertOnce(ctx, db.Qualify(table), token, block)
}

func blockOf[T any](rows []T) (*native.Block, error) {
	fields := layout.Of(reflect.TypeFor[T]())
	columns := fields.Columns()
	block := native.NewBlock(columns)
	var cells []byte
	for i := range rows {
		var err error
		cells, err = fields.Encode(cells[:0], columns, reflect.ValueOf(&rows[i]).Elem())
		if err != nil {
			return nil, err
		}
		block.Add(cells)
	}
	return block, nil
}

// Query returns the result, in any order, of a statement that selects a column for each field of T.
func Query[T any](ctx context.Context, db *DB, statement string) ([]T, error) {
	fields := layout.Of(reflect.TypeFor[T]())
	columns := fields.Columns()
	types := make([]string, len(fields))
	for i, c := range columns {
		types[i] = c.Type.Name
	}
	row := "CAST(tuple(*) AS Tuple(" + strings.Join(types, ", ") + "))"
	texts, err := db.Pool.Query(ctx, fmt.Sprintf("SELECT %s FROM (%s)", sqltext.Cells(row), statement))
	if err != nil {
		return nil, err
	}
	return DecodeRows(texts, func(cells *column.Reader, row *T) error {
		return fields.Decode(cells, columns, reflect.ValueOf(row).Elem())
	})
}

// Values returns the result of a statement that selects one column.
func Values[V any](ctx context.Context, db *DB, statement string) ([]V, error) {
	type row struct{ Value V }
	rows, err := Query[row](ctx, db, statement)
	result := make([]V, len(rows))
	for i, r := range rows {
		result[i] = r.Value
	}
	return result, err
}

// Value returns the result of a statement that selects one aggregate. With no row it is zero.
func Value[V any](ctx context.Context, db *DB, statement string) (V, error) {
	var value V
	values, err := Values[V](ctx, db, statement)
	if len(values) > 0 {
		value = values[0]
	}
	return value, err
}
