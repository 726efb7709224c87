package memory

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/column"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

var _ ports.DimensionStore[dimension.Developer] = (*Dimension[dimension.Developer])(nil)

// Dimension is a table of the latest row of each entity. It copies rows
// shallowly, so do not change what their fields point at.
type Dimension[R dimension.Row] struct {
	state
	rowType rowType[R]

	mu        sync.Mutex
	schema    *dimension.Schema
	rows      map[dimension.Key]R
	positions map[string]event.Positions // by group
	refuse    func(R) *event.Defect
}

// NewDimension returns an empty table, which stores every exported field of a row.
func NewDimension[R dimension.Row]() *Dimension[R] {
	return newDimension(&dimension.Schema{Key: "Id", Version: column.Parse("Int64"), Time: column.Parse("DateTime64(9)")}, structs[R]{})
}

// NewDeclared returns the empty table of a declared dimension. [column.Parse] makes a schema's
// types. It evaluates no SQL, so a computed DEFAULT is the empty value of its type.
func NewDeclared(schema *dimension.Schema) *Dimension[dimension.Record] {
	return newDimension(schema, records{schema})
}

func newDimension[R dimension.Row](schema *dimension.Schema, rowType rowType[R]) *Dimension[R] {
	return &Dimension[R]{
		schema: schema, rowType: rowType, rows: map[dimension.Key]R{}, positions: map[string]event.Positions{},
		refuse: func(R) *event.Defect { return nil },
	}
}

// Refuse gives the table a constraint in place of the last: it refuses the rows for which rule
// returns a defect.
func (d *Dimension[R]) Refuse(rule func(R) *event.Defect) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.refuse = rule
}

// Alter gives a table another rule, or a declared one other columns. A stored row keeps its value in each column whose new
// type holds the old one, and has the default in the others.
func (d *Dimension[R]) Alter(schema *dimension.Schema) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if schema.Equal(d.schema) {
		return
	}
	d.schema = schema
	for key, row := range d.rows {
		d.rows[key] = d.rowType.altered(row, schema)
	}
}

// Truncate removes every row, and leaves the positions and the ledger.
func (d *Dimension[R]) Truncate() {
	d.mu.Lock()
	defer d.mu.Unlock()
	clear(d.rows)
}

// Schema implements ports.DimensionStore.
func (d *Dimension[R]) Schema(ctx context.Context) (*dimension.Schema, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.schema, ctx.Err()
}

// Describe implements ports.Store.
func (d *Dimension[R]) Describe(ctx context.Context) (ports.Description, error) {
	return ports.Description{Place: place}, ctx.Err()
}

// Insert implements ports.DimensionStore.
func (d *Dimension[R]) Insert(ctx context.Context, rows []R) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.checkColumns(rows); err != nil {
		return err
	}
	for _, row := range rows {
		if defect := d.refuse(row); defect != nil {
			return defect
		}
	}
	for _, row := range rows {
		row = d.rowType.stored(row)
		if stored, exists := d.rows[row.Key()]; !exists || d.schema.Rule().Compare(row.Stamp(), stored.Stamp()) >= 0 {
			d.rows[row.Key()] = row
		}
	}
	return nil
}

// Screen implements ports.DimensionStore.
func (d *Dimension[R]) Screen(ctx context.Context, rows []R) (map[int]*event.Defect, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.checkColumns(rows); err != nil {
		return nil, err
	}
	defects := map[int]*event.Defect{}
	for i, row := range rows {
		if defect := d.refuse(row); defect != nil {
			defects[i] = defect
		}
	}
	return defects, ctx.Err()
}

func (d *Dimension[R]) checkColumns(rows []R) error {
	for i := range rows {
		if !d.rowType.fits(&rows[i], d.schema) {
			return ports.ErrColumnsChanged
		}
	}
	return nil
}

// Latest implements ports.DimensionStore.
func (d *Dimension[R]) Latest(ctx context.Context, keys ...dimension.Key) ([]R, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return rows[dimension.Key, R]{committed: d.rows}.pick(keys, compareIDs), ctx.Err()
}

// Stamps implements ports.DimensionStore.
func (d *Dimension[R]) Stamps(ctx context.Context, keys []dimension.Key) (dimension.Stamps, error) {
	found, err := d.Latest(ctx, keys...)
	return dimension.StampsOf(found), err
}

// LatestTime implements ports.DimensionStore.
func (d *Dimension[R]) LatestTime(ctx context.Context) (time.Time, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	var latest time.Time
	for _, row := range d.rows {
		if at := row.Stamp().UpsertedAt; at.After(latest) {
			latest = at
		}
	}
	return latest, ctx.Err()
}

// Scan implements ports.DimensionStore.
func (d *Dimension[R]) Scan(ctx context.Context, shard dimension.Shard, page func([]R) error) error {
	d.mu.Lock()
	all := slices.SortedFunc(maps.Values(d.rows), func(a, b R) int { return compareIDs(a.Key(), b.Key()) })
	d.mu.Unlock()
	return paginate(ctx, slices.DeleteFunc(all, func(row R) bool { return !shard.Has(row.Key()) }), page)
}

// Count implements ports.DimensionStore.
func (d *Dimension[R]) Count(ctx context.Context) (int64, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return int64(len(d.rows)), ctx.Err()
}

// FilledColumns implements ports.DimensionStore.
func (d *Dimension[R]) FilledColumns(ctx context.Context) ([]string, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	filled := map[string]bool{}
	for _, row := range d.rows {
		for _, name := range d.Fills(&row) {
			filled[name] = true
		}
	}
	for _, c := range d.schema.Columns {
		if c.Computed != 0 {
			delete(filled, c.Name)
		}
	}
	return slices.Sorted(maps.Keys(filled)), ctx.Err()
}

// Fills implements ports.DimensionStore.
func (d *Dimension[R]) Fills(row *R) []string { return d.rowType.fills(row) }

// Omitted implements ports.DimensionStore.
func (d *Dimension[R]) Omitted(row *R) dimension.ColumnSet { return d.rowType.omitted(row) }

// AsStored implements ports.DimensionStore. A value reads back as it was inserted.
func (*Dimension[R]) AsStored(context.Context, []*R) error { return nil }

// Digest implements ports.DimensionStore.
func (d *Dimension[R]) Digest(row *R, omitted dimension.ColumnSet) uint64 {
	return d.rowType.digest(*row, omitted)
}

// Fields implements ports.DimensionStore. A struct's have the names that they have in Go.
func (d *Dimension[R]) Fields(row *R, omitted dimension.ColumnSet) []audit.Field {
	return d.rowType.fields(*row, omitted)
}

// SetTime implements ports.DimensionStore.
func (d *Dimension[R]) SetTime(row *R, at time.Time) { d.rowType.setTime(row, at) }

// Positions implements ports.Store.
func (d *Dimension[R]) Positions(ctx context.Context, group string) (event.Positions, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	positions := event.Positions{}
	maps.Copy(positions, d.positions[group])
	return positions, ctx.Err()
}

// FurthestPositions implements ports.Store.
func (d *Dimension[R]) FurthestPositions(ctx context.Context, group string) (event.Positions, error) {
	return d.Positions(ctx, group)
}

// SavePositions implements ports.Store.
func (d *Dimension[R]) SavePositions(ctx context.Context, group string, positions event.Positions) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.positions[group] == nil {
		d.positions[group] = event.Positions{}
	}
	maps.Copy(d.positions[group], positions)
	return nil
}
