package rows

import (
	"context"
	"errors"
	"reflect"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/layout"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// structs is the RowType of a Go struct.
type structs[R any] struct {
	roles     dimension.Roles
	fields    layout.Layout
	timeIndex []int
}

// Structs returns the RowType of R, whose key and stamp are in the columns of roles. The fields are those of
// tagged: R itself, or a struct that differs from it only in its tags.
func Structs[R any](tagged reflect.Type, roles dimension.Roles) (RowType[R], error) {
	if tagged.Kind() != reflect.Struct {
		return nil, errors.New("it must be a struct")
	}
	fields := layout.Of(tagged)
	if err := fields.Validate(); err != nil {
		return nil, err
	}
	for _, c := range []struct{ name, sqlType string }{{roles.ID, "UUID"}, {roles.Time, "DateTime64(9)"}, {roles.Version, "Int64"}} {
		if err := fields.Require(c.name, c.sqlType); err != nil {
			return nil, err
		}
	}
	return &structs[R]{roles: roles, fields: fields, timeIndex: fields[fields.Index(roles.Time)].Index}, nil
}

func (r *structs[R]) Guess() *Shape {
	return &Shape{Schema: guessSchema(r.roles), Columns: r.fields.Columns()}
}

func (r *structs[R]) Bind(_ context.Context, stored catalog.Table) (*Shape, error) {
	columns, err := stored.Bind(r.fields)
	if err != nil {
		return nil, err
	}
	schema, err := stampSchema(stored, r.roles)
	if err != nil {
		return nil, err
	}
	return &Shape{Table: stored, Schema: schema, Columns: columns}, nil
}

func (*structs[R]) ShapeOf(current *Shape, _ *R) *Shape { return current }

func (r *structs[R]) Encode(dst []byte, s *Shape, row *R) ([]byte, error) {
	return r.fields.Encode(dst, s.Columns, reflect.ValueOf(row).Elem())
}

func (r *structs[R]) Decode(cells *column.Reader, s *Shape, row *R) error {
	return r.fields.Decode(cells, s.Columns, reflect.ValueOf(row).Elem())
}

func (r *structs[R]) Fills(_ *Shape, row *R) []string {
	var names []string
	for _, field := range r.fields {
		if !r.roles.Has(field.Column) && !reflect.ValueOf(row).Elem().FieldByIndex(field.Index).IsZero() {
			names = append(names, field.Column)
		}
	}
	return names
}

func (*structs[R]) AsStored(context.Context, []*R) (map[int]*event.Defect, error) {
	return map[int]*event.Defect{}, nil
}

func (*structs[R]) Omitted(*R) dimension.ColumnSet { return 0 }

func (*structs[R]) Defaulted(*R) dimension.ColumnSet { return 0 }

func (r *structs[R]) StampTime(row *R) *time.Time {
	at, _ := reflect.TypeAssert[*time.Time](reflect.ValueOf(row).Elem().FieldByIndex(r.timeIndex).Addr())
	return at
}
