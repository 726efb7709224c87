package session

import (
	"reflect"
	"strings"

	"github.com/uptrace/bun/dialect/pgdialect"
	"github.com/uptrace/bun/schema"
)

// Model is bun's mapping of T, for a statement that may run on a pgx.Tx, where
// bun's queries cannot.
type Model[T any] struct {
	fields []*schema.Field
	// Columns lists the fields, of a table named p.
	Columns string
}

// ModelOf returns the mapping of T.
func ModelOf[T any]() Model[T] {
	fields := pgdialect.New().Tables().Get(reflect.TypeFor[T]()).Fields
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = "p." + string(f.SQLName)
	}
	return Model[T]{fields, strings.Join(names, ", ")}
}

// Targets returns where to scan the columns. NULL gives the zero value.
func (m Model[T]) Targets(row *T) []any {
	scanners := make([]fieldTarget, len(m.fields))
	for i, f := range m.fields {
		scanners[i] = fieldTarget{f, reflect.ValueOf(row).Elem()}
	}
	return Column(scanners, func(t *fieldTarget) any { return t })
}

type fieldTarget struct {
	field *schema.Field
	row   reflect.Value
}

func (t *fieldTarget) Scan(src any) error { return t.field.ScanValue(t.row, src) }
