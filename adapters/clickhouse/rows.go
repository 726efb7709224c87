package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
	"github.com/pin-chessboard/pinsync/domain/column"
)

// cellsOf returns an expression for the cells of a value or a tuple. The client reads only
// this string, since it lacks many types and misreads others.
func cellsOf(expression string) string { return "formatRow('RowBinary', " + expression + ")" }

// decodeRows makes a T of each text, which must hold just the cells that decode reads.
func decodeRows[T any](texts []string, decode func(*column.Reader, *T) error) ([]T, error) {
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

// insert adds structs to one of our own tables, and returns nil only if the server has stored them.
func insert[T any](ctx context.Context, db *DB, table string, rows []T) (err error) {
	fields := layoutOf(reflect.TypeFor[T]())
	columns := fields.natural()
	block := native.NewBlock(columns)
	var cells []byte
	for i := range rows {
		if cells, err = fields.encode(cells[:0], columns, reflect.ValueOf(&rows[i]).Elem()); err != nil {
			return err
		}
		block.Add(cells)
	}
	return db.pool.Insert(ctx, db.qualify(table), block)
}

// query returns the result, in any order, of a statement that selects a column for each field of T.
func query[T any](ctx context.Context, db *DB, statement string) ([]T, error) {
	fields := layoutOf(reflect.TypeFor[T]())
	columns, types := fields.natural(), make([]string, len(fields))
	for i, c := range columns {
		types[i] = c.Type.Name
	}
	row := "CAST(tuple(*) AS Tuple(" + strings.Join(types, ", ") + "))"
	texts, err := db.pool.Query(ctx, fmt.Sprintf("SELECT %s FROM (%s)", cellsOf(row), statement))
	if err != nil {
		return nil, err
	}
	return decodeRows(texts, func(cells *column.Reader, row *T) error {
		return fields.decode(cells, columns, reflect.ValueOf(row).Elem())
	})
}

// values returns the result of a statement that selects one column.
func values[V any](ctx context.Context, db *DB, statement string) ([]V, error) {
	type row struct{ Value V }
	rows, err := query[row](ctx, db, statement)
	result := make([]V, len(rows))
	for i, r := range rows {
		result[i] = r.Value
	}
	return result, err
}
