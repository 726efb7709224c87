package postgres

import (
	"context"
	"database/sql"
	"reflect"
	"strings"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"
	"github.com/uptrace/bun/schema"
)

// selectFrom starts a query of one of our tables into a slice of models.
func selectFrom[T any](db *bun.DB, table string, rows *[]T) *bun.SelectQuery {
	return db.NewSelect().Model(rows).ModelTableExpr("{schema}." + table + " AS ?TableAlias")
}

// scan runs q on the pool.
func (s *Store) scan(ctx context.Context, q *bun.SelectQuery, args ...any) error {
	return s.pool.scan(ctx, s.db.DB, q, args...)
}

// scan runs q, in which $1, $2 and so on stand for args, and fills its model.
func (s session) scan(ctx context.Context, on bun.IConn, q *bun.SelectQuery, args ...any) error {
	ctx, cancel := s.deadline(ctx)
	defer cancel()
	return classify(q.Conn(binder{on, s.cfg, args}).Scan(ctx))
}

// binder adds the schema and the arguments to a query after bun has formatted it.
// So no user's text passes through bun's quoting, and the statement is prepared once.
type binder struct {
	bun.IConn
	cfg  Config
	args []any
}

func (b binder) QueryContext(ctx context.Context, statement string, _ ...any) (*sql.Rows, error) {
	return b.IConn.QueryContext(ctx, b.cfg.expand(statement), b.args...)
}

// model is bun's mapping of T, for a statement that may run on a pgx.Tx, where
// bun's queries cannot.
type model[T any] struct {
	fields []*schema.Field
	// columns lists the fields, of a table named p.
	columns string
}

func modelOf[T any]() model[T] {
	fields := pgdialect.New().Tables().Get(reflect.TypeFor[T]()).Fields
	names := column(fields, func(f **schema.Field) string { return "p." + string((*f).SQLName) })
	return model[T]{fields, strings.Join(names, ", ")}
}

// targets returns where to scan the columns. NULL gives the zero value.
func (m model[T]) targets(row *T) []any {
	targets := column(m.fields, func(f **schema.Field) fieldTarget { return fieldTarget{*f, reflect.ValueOf(row).Elem()} })
	return column(targets, func(t *fieldTarget) any { return t })
}

type fieldTarget struct {
	field *schema.Field
	row   reflect.Value
}

func (t *fieldTarget) Scan(src any) error { return t.field.ScanValue(t.row, src) }
