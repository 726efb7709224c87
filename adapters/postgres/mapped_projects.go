package postgres

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// MappedProjects is a project table that someone else owns and migrates. pinsync
// refreshes the names in it, and never alters it. [Store.CheckShape] checks it.
type MappedProjects struct {
	db   *bun.DB
	cfg  Config
	spec ProjectSpec
}

// NewMappedProjects returns the table that spec describes, or what spec.Validate finds.
func NewMappedProjects(db *bun.DB, spec ProjectSpec, cfg Config) (*MappedProjects, error) {
	if err := spec.Validate(); err != nil {
		return nil, fmt.Errorf("project spec: %w", err)
	}
	cfg = cfg.withDefaults()
	spec.Schema = cmp.Or(spec.Schema, cfg.Schema)
	spec.Publish = slices.Clone(spec.Publish)
	return &MappedProjects{db: db, cfg: cfg, spec: spec}, nil
}

// In is the table's ProjectFactory. A store that has it joins transactions of every kind.
func (m *MappedProjects) In(tx bun.Tx) ports.ProjectStore { return m.on(sqlConn{tx.Tx}) }

func (m *MappedProjects) on(c conn) mappedTable {
	return mappedTable{projectTable{session{cfg: m.cfg, on: c}, m.spec, host}}
}

// MappedProject is a row of a mapped table. A NULL is read as zero.
type MappedProject struct {
	project.Placement
	// Snapshot is the payload that its event would have.
	Snapshot []byte
}

// Get returns the projects that exist among ids, in id order.
func (m *MappedProjects) Get(ctx context.Context, ids ...project.ID) ([]MappedProject, error) {
	t := m.on(sqlConn{m.db.DB})
	placements, err := query(ctx, t.session, placementFields,
		m.spec.selectPlacements()+" WHERE p."+quote(m.spec.Columns.ID)+" = ANY($1::uuid[]) ORDER BY 1", uuids(ids, itself))
	if err != nil {
		return nil, err
	}
	payloads, err := t.snapshots(ctx, column(placements, func(p *project.Placement) project.ID { return p.ID }))
	if err != nil {
		return nil, err
	}
	return column(placements, func(p *project.Placement) MappedProject { return MappedProject{*p, payloads[p.ID]} }), nil
}

type mappedTable struct{ projectTable }

func (t mappedTable) within(on session) ports.ProjectStore {
	on.planner.share()
	on.cfg = t.cfg
	t.session = on
	return t
}

func (t mappedTable) Refresh(ctx context.Context, refreshes []project.Refresh) ([]event.Outgoing, error) {
	type row = refreshedRow[[]byte]
	content := t.spec.payload()
	if t.spec.Snapshots != "" {
		content = "NULL::text" // Within the update, a view would still show the old row.
	}
	rows, err := refresh(ctx, t.projectTable, refreshes, content, func(payload *[]byte) []any { return []any{payload} })
	if err != nil || t.spec.Snapshots == "" {
		return column(rows, func(r *row) event.Outgoing { return r.upserted(r.content) }), err
	}
	payloads, err := t.snapshots(ctx, column(rows, func(r *row) project.ID { return r.id }))
	if err != nil {
		return nil, err
	}
	return column(rows, func(r *row) event.Outgoing { return r.upserted(payloads[r.id]) }), nil
}

// snapshots returns a payload for each of ids, or a defect: an event with none would
// pass for one that the host publishes itself, and be lost.
func (t mappedTable) snapshots(ctx context.Context, ids []project.ID) (map[project.ID][]byte, error) {
	source, id, payload := t.spec.Snapshots, "p.id", "p.payload::text"
	if source == "" {
		source, id, payload = t.spec.Table, "p."+quote(t.spec.Columns.ID), t.spec.payload()
	}
	t.author = host
	rows, err := query(ctx, t.session, func(e *event.Outgoing) []any { return []any{&e.AggregateID, &e.Payload} },
		fmt.Sprintf("SELECT %s, %s FROM %s WHERE %[1]s = ANY($1::uuid[])", id, payload, t.spec.from(source)), uuids(ids, itself))
	if err != nil {
		return nil, err
	}
	refuse := func(what string, id project.ID) error {
		return event.Defectf(event.CodeStoreRefused, "%s has %s for project %s", t.spec.relation(source), what, id)
	}
	payloads := make(map[project.ID][]byte, len(rows))
	for _, r := range rows {
		switch {
		case payloads[r.AggregateID] != nil:
			return nil, refuse("more than one row", r.AggregateID)
		case r.Payload == nil, string(bytes.TrimSpace(r.Payload)) == "null":
			return nil, refuse("a null payload", r.AggregateID)
		case !json.Valid(r.Payload):
			return nil, refuse("a payload that is not JSON", r.AggregateID)
		}
		payloads[r.AggregateID] = r.Payload
	}
	for _, id := range ids {
		if payloads[id] == nil {
			return nil, refuse("no row", id)
		}
	}
	return payloads, nil
}
