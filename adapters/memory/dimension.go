package memory

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/ports"
)

var (
	_ ports.DimensionStore[dimension.Developer] = (*Dimension[dimension.Developer])(nil)
	_ ports.PositionStore                       = (*Dimension[dimension.Developer])(nil)
)

// Dimension is a table of the latest row of each entity. It copies rows
// shallowly, so do not change what their fields point at.
type Dimension[R dimension.Row] struct {
	ledger

	mu        sync.Mutex
	rows      map[dimension.Key]R
	positions map[string]event.Positions // by group
}

// NewDimension returns an empty table.
func NewDimension[R dimension.Row]() *Dimension[R] {
	return &Dimension[R]{rows: map[dimension.Key]R{}, positions: map[string]event.Positions{}}
}

// Insert implements ports.DimensionStore.
func (d *Dimension[R]) Insert(ctx context.Context, rows []R) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, row := range rows {
		if stored, exists := d.rows[row.Key()]; !exists || row.Stamp().Compare(stored.Stamp()) >= 0 {
			d.rows[row.Key()] = row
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

// Scan implements ports.DimensionStore.
func (d *Dimension[R]) Scan(ctx context.Context, page func([]R) error) error {
	d.mu.Lock()
	all := slices.SortedFunc(maps.Values(d.rows), func(a, b R) int { return compareIDs(a.Key(), b.Key()) })
	d.mu.Unlock()
	return paginate(ctx, all, page)
}

// Count implements ports.DimensionStore.
func (d *Dimension[R]) Count(ctx context.Context) (int64, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return int64(len(d.rows)), ctx.Err()
}

// Positions implements ports.PositionStore.
func (d *Dimension[R]) Positions(ctx context.Context, group string) (event.Positions, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	positions := event.Positions{}
	maps.Copy(positions, d.positions[group])
	return positions, ctx.Err()
}

// SavePositions implements ports.PositionStore.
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

// Ping implements ports.DimensionStore.
func (d *Dimension[R]) Ping(ctx context.Context) error { return ctx.Err() }
