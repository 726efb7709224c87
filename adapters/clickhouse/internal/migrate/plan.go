package migrate

import (
	"context"
	"fmt"

	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/catalog"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/ledgerstore"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/positions"
	"github.com/pin-chessboard/pinsync/adapters/clickhouse/internal/rows"
)

// plan is what a migration has to do, as one look at the server found.
type plan struct {
	placement

	createDatabase bool
	resetPositions bool
	// shape is that of the dimension's table, or nil if the table is to be created.
	shape *rows.Shape
	adopt bool
	// missing are the shared tables to create.
	missing    []catalog.SharedTable
	copyLedger bool
	view       catalog.Table
}

// Pending says what Run would do, or why it would refuse. It only reads.
func (m Migration) Pending(ctx context.Context) ([]string, error) {
	p, err := m.plan(ctx)
	if err != nil {
		return nil, err
	}
	var where string
	if p.cluster != "" {
		where = fmt.Sprintf(" on cluster %q", p.cluster)
	}
	name := func(table string) string { return fmt.Sprintf("%q.%q", m.DB.Name, table) }

	var steps []string
	if p.createDatabase && p.cluster == "" {
		steps = append(steps, fmt.Sprintf("create database %q", m.DB.Name))
	} else if p.createDatabase {
		steps = append(steps, fmt.Sprintf("create database %q%s, where it is missing", m.DB.Name, where))
	}
	if p.resetPositions {
		steps = append(steps, "set the positions of the dropped table "+name(m.Table)+" to 0")
	}
	if p.shape == nil {
		steps = append(steps, "create table "+name(m.Table)+where)
	}
	if p.adopt {
		steps = append(steps, "mark table "+name(m.Table)+where+" as pinsync's, in its comment")
	}
	for _, shared := range p.missing {
		steps = append(steps, "create table "+name(shared.Name)+where)
	}
	if p.copyLedger {
		steps = append(steps, "copy the ledger from "+name(ledgerstore.OldTable)+" to "+name(ledgerstore.Table.Name))
	}
	switch {
	case !p.view.Exists():
		steps = append(steps, "create view "+name(m.viewName())+where)
	case p.shape != nil && m.isOutdated(p.view, p.shape):
		steps = append(steps, "replace view "+name(m.viewName())+where)
	case p.shape == nil && checkMarker(p.view) == nil:
		steps = append(steps, "replace view "+name(m.viewName())+where+", if the new table has other columns")
	}
	return steps, nil
}

// plan makes every check that needs no new table, so that a refusal changes nothing.
func (m Migration) plan(ctx context.Context) (plan, error) {
	found, err := catalog.Describe(ctx, m.DB, append(SharedNames(), m.Table, m.viewName())...)
	if err != nil {
		return plan{}, err
	}
	stored := found[m.Table]
	p := plan{view: found[m.viewName()]}
	p.missing, err = m.missingShared(found)
	if err != nil {
		return plan{}, err
	}

	var databaseExists bool
	p.placement, databaseExists, err = place(ctx, m.DB)
	if err != nil {
		return plan{}, err
	}
	// While some table has yet to be made, the rest of the cluster may lack the database too.
	complete := len(p.missing) == 0 && stored.Exists() && p.view.Exists()
	p.createDatabase = !databaseExists || p.cluster != "" && !complete
	savedPositions := found[positions.Table.Name]
	if p.placement == (placement{}) && savedPositions.Replicated() && len(p.missing) > 0 {
		return plan{}, savedPositions.Unfitf("is replicated, so %s must be made on every replica too: give the cluster's name", p.missing[0].Name)
	}

	p.shape, p.adopt, err = m.checkDimension(ctx, stored)
	if err != nil {
		return plan{}, err
	}
	if !stored.Exists() && savedPositions.Exists() {
		p.resetPositions, err = positions.HasDropped(ctx, m.DB, m.Table)
		if err != nil {
			return plan{}, err
		}
	}
	p.copyLedger, err = ledgerstore.NeedsCopy(ctx, m.DB)
	if err != nil {
		return plan{}, copyError(err)
	}
	return p, nil
}

// missingShared returns the shared tables that do not exist, and checks the others.
func (m Migration) missingShared(found map[string]catalog.Table) ([]catalog.SharedTable, error) {
	var missing []catalog.SharedTable
	for _, shared := range SharedTables() {
		stored := found[shared.Name]
		if !stored.Exists() {
			missing = append(missing, shared)
		} else if err := m.checkShared(shared, stored); err != nil {
			return nil, err
		}
	}
	return missing, nil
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

// checkDimension returns the shape of the dimension's table, or nil if that is to be created.
func (m Migration) checkDimension(ctx context.Context, stored catalog.Table) (shape *rows.Shape, adopt bool, err error) {
	declared := m.DDL == ""
	_, marked := formatOf(stored)
	switch {
	case !stored.Exists() && declared:
		return nil, false, catalog.WhyDeclaredMissing(ctx, m.DB, m.Table)
	case !stored.Exists():
		return nil, false, nil
	case declared:
	case marked:
		if err := checkMarker(stored); err != nil {
			return nil, false, err
		}
	case m.Adopt:
		adopt = true
	default:
		return nil, false, fmt.Errorf("table %s %w", m.Table, ErrForeign)
	}
	shape, err = m.fit(ctx, stored)
	return shape, adopt, err
}

// fit returns the shape of a table that can be written.
func (m Migration) fit(ctx context.Context, stored catalog.Table) (*rows.Shape, error) {
	shape, err := m.Bind(ctx, stored)
	if err != nil {
		return nil, err
	}
	return shape, shape.CheckWritable(ctx, m.DB)
}
