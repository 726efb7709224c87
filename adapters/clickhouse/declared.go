package clickhouse

import (
	"context"
	"fmt"

	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/ports"
)

// Declared is the table of a dimension that has no other declaration. It is a
// ports.DeclaredStore, and all that a Table is.
type Declared struct {
	*Table[dimension.Record]
	records *records
}

var (
	_ ports.DeclaredStore                 = (*Declared)(nil)
	_ ports.ShapedStore[dimension.Record] = (*Declared)(nil)
)

// NewDeclared returns the table of that name, which someone else creates and alters.
//
// It must be a ReplacingMergeTree(UpsertedAt) that is ordered by one UUID column, with a
// DateTime64 UpsertedAt and an integer SourceVersion. Its columns are read once, on first
// use: one that is added later is left to its default until the next start.
func NewDeclared(db *DB, table string) (*Declared, error) {
	spec := TableSpec{Name: table}
	if err := spec.validateName(); err != nil {
		return nil, fmt.Errorf("clickhouse: table %q: %w", table, err)
	}
	rows := new(records)
	t := newTable(db, spec, rows, &shape{time: column.Parse("DateTime64(9)")})
	rows.db = t.db
	return &Declared{Table: t, records: rows}, nil
}

// Schema implements ports.DeclaredStore.
func (d *Declared) Schema(ctx context.Context) (*dimension.Schema, error) {
	if d.records.first.Load() == nil {
		if _, err := d.readShape(ctx); err != nil {
			return nil, d.wrap("check", err)
		}
	}
	return &d.records.first.Load().Schema, nil
}

func (t *Table[R]) declared() bool { return t.spec.DDL == "" }
