package clickhouse

import (
	"context"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/positions"
	"github.com/pin-chessboard/pinsync/domain/event"
)

// Positions implements ports.Store. A server that lacks rows of its replicas answers
// with the positions that were saved on itself.
func (t *Table[R]) Positions(ctx context.Context, group string) (event.Positions, error) {
	saved, d, err := t.savedPositions(ctx, group)
	if err != nil {
		return nil, t.wrap("read the positions of", err)
	}
	found, err := t.positions.Held(ctx, saved, d, group)
	return found, t.wrap("read the positions of", err)
}

// FurthestPositions implements ports.Store. They start afresh when ClickHouse gives
// up a part for lost.
func (t *Table[R]) FurthestPositions(ctx context.Context, group string) (event.Positions, error) {
	saved, d, err := t.savedPositions(ctx, group)
	if err != nil {
		return nil, t.wrap("read the positions of", err)
	}
	found, err := t.positions.Furthest(saved, d, group)
	return found, t.wrap("read the positions of", err)
}

// SavePositions implements ports.Store. It fails if the rows before them went to
// another server, and the one in use does not have them.
func (t *Table[R]) SavePositions(ctx context.Context, group string, next event.Positions) error {
	s, err := t.readable(ctx)
	if err != nil {
		return t.wrap("save the positions of", err)
	}
	return t.wrap("save the positions of", t.positions.Save(ctx, t.dimension(s), group, next))
}

func (t *Table[R]) savedPositions(ctx context.Context, group string) (positions.Saved, positions.Dimension, error) {
	s, err := t.stateForPositions(ctx)
	if err != nil {
		return positions.Saved{}, positions.Dimension{}, err
	}
	d := t.dimension(s)
	saved, err := t.rounds.positions.Ask(ctx, t.spec.Name+" "+group, d.Question(group))
	if err != nil && d.Table.Replicated() {
		err = d.Replicas.NameGrants(err)
	}
	return saved, d, err
}

func (t *Table[R]) stateForPositions(ctx context.Context) (*state, error) {
	if t.declared() { // It may have been made again this instant.
		return t.inspect(ctx)
	}
	return t.readable(ctx)
}

func (t *Table[R]) dimension(s *state) positions.Dimension {
	return positions.Dimension{Table: s.shape.Table, Replicas: s.replicas, Declared: t.declared(), PositionsReplicated: s.positionsReplicated}
}
