package clickhouse

import (
	"cmp"
	"context"
	"errors"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/ledgerstore"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/migrate"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/positions"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/replica"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/rows"
	"github.com/pin-chessboard/pinsync/domain/dimension"
	"github.com/pin-chessboard/pinsync/ports"
)

// state is what one look at a dimension's tables found. It is never changed once in use.
type state struct {
	shape *rows.Shape
	// replicas are those of the rows and of the ledger.
	replicas            replica.Set
	positionsReplicated bool
	// unwritable is why rows must not be inserted, though they can be read.
	unwritable error
}

// CheckShape implements ports.Store. No row is inserted while it fails for a table's shape.
func (t *Table[R]) CheckShape(ctx context.Context) error {
	s, err := t.inspect(ctx)
	if err != nil {
		return t.wrap("check", err)
	}
	if s.unwritable != nil || !s.shape.Table.Replicated() {
		return t.wrap("check", s.unwritable)
	}
	statuses, err := t.rounds.replicas.Ask(ctx, t.spec.Name, s.replicas.Condition())
	if err != nil {
		return t.wrap("check", s.replicas.NameGrants(err))
	}
	_, err = s.replicas.StatusIn(statuses)
	return t.wrap("check", err)
}

// Warnings implements ports.Store. It names the tables that only this server holds, if it has replicas.
func (t *Table[R]) Warnings(ctx context.Context) ([]ports.Warning, error) {
	text, err := replica.Warning(ctx, t.db, append([]string{t.spec.Name}, migrate.SharedNames()...)...)
	if err != nil || text == "" {
		return nil, t.wrap("check", err)
	}
	return []ports.Warning{{Name: "not-replicated", Text: text}}, nil
}

// Schema implements ports.DimensionStore.
func (t *Table[R]) Schema(ctx context.Context) (*dimension.Schema, error) {
	if shape := t.shape.Load(); shape.Table.Exists() {
		return shape.Schema, nil
	}
	found, err := catalog.Describe(ctx, t.db, t.spec.Name)
	if err != nil {
		return nil, t.wrap("check", err)
	}
	shape, err := t.bind(ctx, found[t.spec.Name])
	if err != nil {
		return nil, t.wrap("check", err)
	}
	return shape.Schema, nil
}

// readable returns the last state, or looks for it if the tables may have changed.
func (t *Table[R]) readable(ctx context.Context) (*state, error) {
	if s := t.state.Load(); s != nil {
		return s, nil
	}
	return t.inspect(ctx)
}

// measurable is readable, but has the Contents as of a round's beginning.
func (t *Table[R]) measurable(ctx context.Context) (*state, error) {
	if _, isRound := ports.RoundOf(ctx); isRound {
		return t.inspect(ctx)
	}
	return t.readable(ctx)
}

// writable is readable, but looks again while rows must not be inserted.
func (t *Table[R]) writable(ctx context.Context) (*state, error) {
	if s := t.state.Load(); s != nil && s.unwritable == nil {
		return s, nil
	}
	s, err := t.inspect(ctx)
	if err != nil {
		return nil, err
	}
	return s, s.unwritable
}

// inspect looks at the tables, and keeps what it finds.
func (t *Table[R]) inspect(ctx context.Context) (*state, error) {
	all, err := t.rounds.tables.Ask(ctx, t.spec.Name, t.spec.Name)
	if err != nil {
		return nil, err
	}
	found, err := all.Describe(ctx, t.db, append(migrate.SharedNames(), t.spec.Name)...)
	if err != nil {
		return nil, err
	}
	s, err := t.stateOf(ctx, found)
	t.state.Store(s)
	return s, err
}

func (t *Table[R]) stateOf(ctx context.Context, found map[string]catalog.Table) (*state, error) {
	shape, err := t.bind(ctx, found[t.spec.Name])
	if err != nil {
		return nil, err
	}
	unwritable := shape.CheckWritable(ctx, t.db)
	if _, unfit := errors.AsType[*catalog.UnfitError](unwritable); unwritable != nil && !unfit {
		return nil, unwritable
	}
	if err := t.checkShared(ctx, found); err != nil {
		return nil, cmp.Or(unwritable, err) // A migration would refuse such a table, so that is the cause.
	}
	if unwritable == nil {
		unwritable = t.checkSharedReplication(found)
	}
	return &state{
		shape:               shape,
		replicas:            replica.Of(shape.Table, catalog.FullName{Database: t.db.Name, Table: ledgerstore.Table.Name}),
		positionsReplicated: found[positions.Table.Name].Replicated(),
		unwritable:          unwritable,
	}, nil
}

// bind returns how the stored table holds the rows, and keeps that.
func (t *Table[R]) bind(ctx context.Context, stored catalog.Table) (*rows.Shape, error) {
	switch {
	case !stored.Exists() && t.declared():
		return nil, catalog.WhyDeclaredMissing(ctx, t.db, t.spec.Name)
	case !stored.Exists():
		return nil, catalog.WhyMissing(ctx, t.db, t.spec.Name)
	}
	shape, err := t.rowType.Bind(ctx, stored)
	if err != nil {
		return nil, err
	}
	if last := t.shape.Load(); last.Table.Exists() && last.Schema.Equal(shape.Schema) {
		shape.Schema = last.Schema
	} else {
		t.state.Store(nil)
	}
	t.shape.Store(shape)
	return shape, nil
}

// checkShared makes sure that the shared tables are migrated, and can be read.
func (t *Table[R]) checkShared(ctx context.Context, found map[string]catalog.Table) error {
	for _, shared := range migrate.SharedTables() {
		stored := found[shared.Name]
		if !stored.Exists() {
			return catalog.WhyMissing(ctx, t.db, shared.Name)
		}
		if err := shared.Check(stored); err != nil {
			return err
		}
	}
	return t.ledgerCopy.Run(ctx, t.db, found[ledgerstore.Table.Name])
}

func (t *Table[R]) checkSharedReplication(found map[string]catalog.Table) error {
	for _, name := range migrate.SharedNames() {
		if err := found[name].CheckReplication(t.db.Options); err != nil {
			return err
		}
	}
	return nil
}
