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
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/rows"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/sqltext"
)

// SharedTables returns those that a database's dimensions have in common.
func SharedTables() []catalog.SharedTable {
	return []catalog.SharedTable{positions.Table, ledgerstore.Table}
}

// Migration is that of one dimension.
type Migration struct {
	DB    *database.DB
	Table string
	// DDL follows the name in CREATE TABLE. It is empty for a declared table, which is only checked.
	DDL string
	// Bind returns how a table holds the dimension's rows, or why it cannot.
	Bind func(context.Context, catalog.Table) (*rows.Shape, error)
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
	var note string
	if m.DDL == "" {
		note = "-- The view " + m.viewName() + " depends on the columns of its table, so this script cannot make it.\n"
	} else {
		statements = append(statements,
			positions.ResetDroppedSQL(m.DB, m.Table),
			p.createTableSQL(m.DB, m.Table, m.DDL),
			"CREATE VIEW IF NOT EXISTS "+m.viewSQL(p, shape.Schema.Key, shape.Names()))
	}
	return note + strings.Join(statements, ";\n\n") + ";\n"
}

// Run makes what is missing.
func (m Migration) Run(ctx context.Context) error {
	found, err := catalog.Describe(ctx, m.DB, m.Table, m.viewName(), positions.Table.Name, ledgerstore.Table.Name)
	if err != nil {
		return err
	}
	var missing []catalog.SharedTable
	for _, shared := range SharedTables() {
		stored := found[shared.Name]
		if !stored.Exists() {
			missing = append(missing, shared)
		} else if err := m.checkShared(shared, stored); err != nil {
			return err
		}
	}
	p, err := place(ctx, m.DB, len(missing) == 0 && found[m.Table].Exists() && found[m.viewName()].Exists())
	if err != nil {
		return err
	}
	if p == (placement{}) && found[positions.Table.Name].Replicated() && !found[ledgerstore.Table.Name].Exists() {
		return found[positions.Table.Name].Unfitf("is replicated, so %s must be made on every replica too: give the cluster's name", ledgerstore.Table.Name)
	}
	// Before the table is made again, or a crash could leave it empty with its predecessor's positions.
	if !found[m.Table].Exists() && found[positions.Table.Name].Exists() {
		if err := positions.ResetDropped(ctx, m.DB, m.Table); err != nil {
			return err
		}
	}
	// The dimension comes first, as it is the one that may be refused.
	shape, err := m.makeDimension(ctx, p, found[m.Table])
	if err != nil {
		return err
	}
	for _, shared := range missing {
		check := func(stored catalog.Table) error { return m.checkShared(shared, stored) }
		if err := m.create(ctx, p, shared.Name, shared.DDL(), check); err != nil {
			return err
		}
	}
	if err := ledgerstore.Copy(ctx, m.DB); err != nil {
		return fmt.Errorf("copy %s to %s: %w", ledgerstore.OldTable, ledgerstore.Table.Name, err)
	}
	return m.makeView(ctx, p, shape, found[m.viewName()])
}

func (m Migration) checkShared(shared catalog.SharedTable, stored catalog.Table) error {
	if err := checkMarker(stored); err != nil {
		return err
	}
	if err := shared.Check(stored); err != nil {
		return err
	}
	return stored.CheckReplication(m.DB.Options)
}

// makeDimension creates, adopts or only checks the dimension's table.
func (m Migration) makeDimension(ctx context.Context, p placement, stored catalog.Table) (*rows.Shape, error) {
	if m.DDL == "" {
		if !stored.Exists() {
			return nil, catalog.WhyDeclaredMissing(ctx, m.DB, m.Table)
		}
		return m.fit(ctx, stored)
	}
	if !stored.Exists() {
		return m.createDimension(ctx, p)
	}
	if _, marked := formatOf(stored); !marked {
		return m.adopt(ctx, p, stored)
	}
	if err := checkMarker(stored); err != nil {
		return nil, err
	}
	return m.fit(ctx, stored)
}

// fit returns the shape of a table that can be written.
func (m Migration) fit(ctx context.Context, stored catalog.Table) (*rows.Shape, error) {
	shape, err := m.Bind(ctx, stored)
	if err != nil {
		return nil, err
	}
	return shape, shape.CheckWritable(ctx, m.DB)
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

func (m Migration) adopt(ctx context.Context, p placement, stored catalog.Table) (*rows.Shape, error) {
	if !m.Adopt {
		return nil, fmt.Errorf("table %s %w", m.Table, ErrForeign)
	}
	shape, err := m.fit(ctx, stored)
	if err != nil {
		return nil, err
	}
	comment := marker
	if stored.Comment != "" {
		comment += "; " + stored.Comment
	}
	return shape, m.DB.Pool.Exec(ctx, "ALTER TABLE "+m.DB.Qualify(m.Table)+p.onCluster()+" MODIFY COMMENT "+sqltext.Literal(comment))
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
