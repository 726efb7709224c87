// Package migrate makes a dimension's table, its view and the tables that dimensions share.
//
// It takes no lock, since each statement may be repeated. It looks before it creates, since even
// IF NOT EXISTS takes the right to create.
package migrate

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/database"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/ledgerstore"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/positions"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/registry"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/rows"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
)

// SharedTables returns those that a database's dimensions have in common.
func SharedTables() []catalog.SharedTable {
	return []catalog.SharedTable{positions.Table, ledgerstore.Table, registry.Table}
}

// SharedNames returns the names of SharedTables.
func SharedNames() []string {
	var names []string
	for _, shared := range SharedTables() {
		names = append(names, shared.Name)
	}
	return names
}

// Migration is that of one dimension.
type Migration struct {
	DB    *database.DB
	Table string
	// DDL follows the name in CREATE TABLE. It is empty for a declared table, which is only checked.
	DDL string
	// Bind returns how a table holds the dimension's rows, or why it cannot.
	Bind func(context.Context, catalog.Table) (*rows.Shape, error)
	// OpenEnum is zero if the view shows every value as it is stored.
	OpenEnum OpenEnum
	// Adopt takes over a table that someone else made.
	Adopt bool
}

// Script returns statements that do what Run does, without its checks. The view has the
// columns of shape.
func (m Migration) Script(shape *rows.Shape) string {
	p := placement{cluster: m.DB.Cluster}
	statements := []string{p.createDatabaseSQL(m.DB)}
	for _, shared := range SharedTables() {
		statements = append(statements, p.createTableSQL(m.DB, shared.Name, shared.DDL()))
	}
	statements = append(statements, ledgerstore.CopyScript(m.DB)...)
	if m.DDL != "" {
		statements = append(statements, positions.ResetDroppedSQL(m.DB, m.Table), p.createTableSQL(m.DB, m.Table, m.DDL))
	}
	var note string
	if catalog.EngineOf(m.DDL).Version() == shape.Schema.Roles().Time {
		statements = append(statements, "CREATE VIEW IF NOT EXISTS "+m.viewSQL(p, shape, shape.Names()))
	} else {
		note = "-- The view " + m.viewName() + " depends on the columns and keys of its table, so this script cannot make it.\n"
	}
	return note + strings.Join(statements, ";\n\n") + ";\n"
}

// Run makes what is missing.
func (m Migration) Run(ctx context.Context) error {
	p, err := m.plan(ctx)
	if err != nil {
		return err
	}
	if p.createDatabase {
		if err := m.DB.Pool.Exec(ctx, p.createDatabaseSQL(m.DB)); err != nil {
			return err
		}
	}
	// Before the table is made again, or a crash could leave it empty with its predecessor's positions.
	if p.resetPositions {
		if err := m.DB.Pool.InsertSelect(ctx, positions.ResetDroppedSQL(m.DB, m.Table)); err != nil {
			return err
		}
	}
	// The dimension comes first, as its DDL may yet be refused.
	shape, err := m.makeDimension(ctx, p)
	if err != nil {
		return err
	}
	for _, shared := range p.missing {
		check := func(stored catalog.Table) error { return m.checkShared(shared, stored) }
		if err := m.create(ctx, p.placement, shared.Name, shared.DDL(), check); err != nil {
			return err
		}
	}
	if p.copyLedger {
		if err := ledgerstore.Copy(ctx, m.DB); err != nil {
			return copyError(err)
		}
	}
	return m.makeView(ctx, p.placement, shape, p.view)
}

func copyError(err error) error {
	return fmt.Errorf("copy %s to %s: %w", ledgerstore.OldTable, ledgerstore.Table.Name, err)
}

// makeDimension creates or adopts the dimension's table, if the plan says so.
func (m Migration) makeDimension(ctx context.Context, p plan) (*rows.Shape, error) {
	switch {
	case p.shape == nil:
		return m.createDimension(ctx, p.placement)
	case p.adopt:
		return p.shape, m.mark(ctx, p.placement, p.shape.Table)
	default:
		return p.shape, nil
	}
}

func (m Migration) createDimension(ctx context.Context, p placement) (*rows.Shape, error) {
	var shape *rows.Shape
	err := m.create(ctx, p, m.Table, m.DDL, func(stored catalog.Table) (err error) {
		if err := checkMarker(stored); err != nil {
			return err
		}
		shape, err = m.fit(ctx, stored)
		return err
	})
	return shape, err
}

func (m Migration) mark(ctx context.Context, p placement, stored catalog.Table) error {
	comment := marker
	if stored.Comment != "" {
		comment += "; " + stored.Comment
	}
	return m.DB.Pool.Exec(ctx, "ALTER TABLE "+m.DB.Qualify(m.Table)+p.onCluster()+" MODIFY COMMENT "+sqltext.Literal(comment))
}

// create makes a table, and drops it again if check finds it unfit. Left there, it would outlast
// the mended DDL.
func (m Migration) create(ctx context.Context, p placement, name, ddl string, check func(catalog.Table) error) error {
	if err := m.DB.Pool.Exec(ctx, p.createTableSQL(m.DB, name, ddl)); err != nil {
		return err
	}
	found, err := catalog.Describe(ctx, m.DB, name)
	if err != nil {
		return err
	}
	stored := found[name]
	if !stored.Exists() {
		return catalog.WhyMissing(ctx, m.DB, name)
	}
	err = check(stored)
	// Someone else may have come first, so only an empty table with our marker is dropped.
	if _, unfit := errors.AsType[*catalog.UnfitError](err); !unfit || stored.Comment != marker {
		return err
	}
	drop := "DROP TABLE IF EXISTS IF EMPTY " + m.DB.Qualify(name) + p.onCluster() + " SYNC"
	if dropErr := m.DB.Pool.Exec(context.WithoutCancel(ctx), drop); dropErr != nil {
		return fmt.Errorf("%w; drop it before the next try, since that failed: %w", err, dropErr)
	}
	return err
}
