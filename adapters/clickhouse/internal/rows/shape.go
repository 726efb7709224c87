// Package rows turns a dimension's rows into the cells of its table, and back.
package rows

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/native"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// RowType is all that sets a Go struct's table apart from a declared one.
type RowType[R any] interface {
	// Guess returns the shape to go by until the table has been read.
	Guess() *Shape
	// Bind returns how the table holds the rows, or why it cannot.
	Bind(ctx context.Context, stored catalog.Table) (*Shape, error)
	// ShapeOf returns the shape that row was made for, which is current unless the columns have changed.
	ShapeOf(current *Shape, row *R) *Shape
	// Encode adds a cell for each of the shape's columns. It returns an *event.Defect for a value
	// that does not fit, and ports.ErrColumnsChanged for a row of another shape.
	Encode(dst []byte, s *Shape, row *R) ([]byte, error)
	// Decode fills a zero row from a cell for each column, and then one for Shape.DefaultedSQL.
	Decode(cells *column.Reader, s *Shape, row *R) error
	// AsStored is that of a ports.DimensionStore. It also returns, by index, the defects of the rows
	// whose JSON the server refuses.
	AsStored(ctx context.Context, batch []*R) (map[int]*event.Defect, error)
	// Fills returns the columns to which a decoded row gives a value of its own.
	Fills(s *Shape, row *R) []string
	// Omitted returns the columns that a decoded row leaves to the server.
	Omitted(row *R) dimension.ColumnSet
	// Defaulted returns the columns that a row leaves to the server or, if it was read back, in
	// which it holds what the server would compute.
	Defaulted(row *R) dimension.ColumnSet
	// StampTime returns the field that the time column holds.
	StampTime(row *R) *time.Time
}

// Shape is how a table holds a row type. It is never changed once in use.
type Shape struct {
	Table   catalog.Table
	Schema  *dimension.Schema
	Columns []native.Column
	// DefaultedSQL computes a stored row's dimension.Record.Defaulted. It is empty if no column
	// has a DEFAULT that only the server can compute.
	DefaultedSQL string
	// computed has each column's dimension.Column.Computed, and is nil for a struct.
	computed []dimension.ColumnSet
}

// Omits reports whether the column with that index is in omitted.
func (s *Shape) Omits(omitted dimension.ColumnSet, index int) bool {
	return omitted != 0 && s.computed[index]&omitted != 0
}

// Names returns the names of the columns.
func (s *Shape) Names() []string {
	names := make([]string, len(s.Columns))
	for i, c := range s.Columns {
		names[i] = c.Name
	}
	return names
}

// NewBlock returns a block that leaves the omitted columns to the server. Its rows have a cell
// for each column of s, and then for each of extra.
func (s *Shape) NewBlock(omitted dimension.ColumnSet, extra ...native.Column) *native.Block {
	columns := slices.Concat(s.Columns, extra)
	for i, c := range s.Columns {
		columns[i].Omit = s.Omits(omitted, i)
		// Servers up to 25.8 at least add LowCardinality to what is sent, but not at every depth.
		if c.Type.Has(column.Map) || c.Type.Has(column.Tuple) {
			stored, _ := s.Table.Column(c.Name)
			columns[i].Type = cmp.Or(column.ParseExact(stored.Type), c.Type)
		}
	}
	return native.NewBlock(columns)
}

// CheckWritable returns a *catalog.UnfitError if rows must not be inserted, though they can be read.
func (s *Shape) CheckWritable(ctx context.Context, db *database.DB) error {
	if err := s.Table.CheckMerges(s.Schema.Roles()); err != nil {
		return err
	}
	if err := s.Table.CheckSharding(ctx, db, s.Schema.Key); err != nil {
		return err
	}
	if err := s.Table.CheckShardReplicas(ctx, db); err != nil {
		return err
	}
	return s.Table.CheckReplication(db.Options)
}

// Rank returns the expressions by which an entity's latest row is the greatest. Among equals the
// later insert, which has the greater block number, wins as it will in a merge. Between rows that
// never merge that number says nothing, so there the time counts even if the engine ignores it.
func (s *Shape) Rank() []string {
	const block = "_block_number"
	roles := s.Schema.Roles()
	version, at := sqltext.Quote(roles.Version), sqltext.Quote(roles.Time)
	switch {
	case !s.Schema.ByVersion:
		return []string{at, version, block}
	case s.Schema.Scattered:
		return []string{version, at, block}
	default:
		return []string{version, block}
	}
}

// LatestSQL returns an aggregate: the tuple of expressions in an entity's latest row. An argMax
// for each column would skip NULL, and bring a cleared value back.
func (s *Shape) LatestSQL(expressions []string) string {
	return fmt.Sprintf("argMax(tuple(%s), (%s))", strings.Join(expressions, ", "), strings.Join(s.Rank(), ", "))
}
