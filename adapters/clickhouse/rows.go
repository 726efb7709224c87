package clickhouse

import (
	"context"
	"reflect"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
)

// structs lends the fields of rows as cells.
type structs[T any] struct {
	columns layout
	rows    []T
}

func (s *structs[T]) Len() int { return len(s.rows) }

func (s *structs[T]) Cell(row, column int) reflect.Value {
	return reflect.ValueOf(&s.rows[row]).Elem().FieldByIndex(s.columns[column].field.Index)
}

func (s *structs[T]) Resize(rows int) {
	kept := min(rows, len(s.rows))
	s.rows = append(s.rows[:kept], make([]T, rows-kept)...)
}

func (l layout) native() []native.Column {
	columns := make([]native.Column, len(l))
	for i, c := range l {
		columns[i] = c.Column
	}
	return columns
}

// insert adds rows to a table, and returns nil only if the server has stored them.
func insert[T any](ctx context.Context, db *DB, table string, columns layout, rows []T) error {
	return db.pool.Insert(ctx, db.qualify(table), columns.native(), &structs[T]{columns: columns, rows: rows})
}

// query returns the whole result of a statement that selects the given columns.
func query[T any](ctx context.Context, db *DB, columns layout, statement string) ([]T, error) {
	result := &structs[T]{columns: columns}
	if err := db.pool.Query(ctx, statement, columns.native(), result); err != nil {
		return nil, err
	}
	return result.rows, nil
}
