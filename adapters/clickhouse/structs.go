package clickhouse

import (
	"context"
	"reflect"
	"time"

	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
)

// structs is the rowType of a Go struct.
type structs[R any] struct {
	key        string
	fields     layout
	upsertedAt field
}

func newStructTable[R dimension.Row](db *DB, spec TableSpec, fields layout) *Table[R] {
	rows := &structs[R]{key: spec.KeyColumn, fields: fields, upsertedAt: fields[fields.index(columnUpsertedAt)]}
	return newTable(db, spec, rows, &shape{key: spec.KeyColumn, columns: fields.natural(), time: rows.upsertedAt.natural})
}

func (r *structs[R]) bind(_ context.Context, stored storedTable) (*shape, error) {
	columns, err := r.fields.bind(stored)
	return &shape{key: r.key, columns: columns}, err
}

func (r *structs[R]) encode(dst []byte, s *shape, row *R) ([]byte, dimension.ColumnSet, error) {
	dst, err := r.fields.encode(dst, s.columns, reflect.ValueOf(row).Elem())
	return dst, 0, err
}

func (r *structs[R]) decode(cells *column.Reader, s *shape, row *R) error {
	return r.fields.decode(cells, s.columns, reflect.ValueOf(row).Elem())
}

func (r *structs[R]) stampTime(row *R) *time.Time {
	at, _ := reflect.TypeAssert[*time.Time](reflect.ValueOf(row).Elem().FieldByIndex(r.upsertedAt.Index).Addr())
	return at
}
