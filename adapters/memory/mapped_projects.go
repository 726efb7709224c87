package memory

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// ProjectSpec describes a host's own row type, as a postgres.ProjectSpec describes its table.
type ProjectSpec[R any] struct {
	// Placement reads a row's id, version, place and names.
	Placement func(R) project.Placement
	// Refresh gives a row the version and the names of to.
	Refresh func(row *R, to project.Placement)
	// Payload writes a row's event; default json.Marshal.
	Payload func(R) ([]byte, error)
	// Deleted is optional. A deleted project is neither refreshed nor published.
	Deleted func(R) bool
}

// MappedProjects is a host's own project table, with rows of type R. Renames refresh it, and
// the write path publishes from it. It belongs to one Store.
type MappedProjects[R any] struct {
	spec  ProjectSpec[R]
	table table[project.ID, datedRow[R]]
}

// datedRow is a row with the time of its last write, which is its event's.
type datedRow[R any] struct {
	row R
	at  time.Time
}

// NewMappedProjects returns an empty table. It panics if spec lacks Placement or Refresh.
func NewMappedProjects[R any](spec ProjectSpec[R]) *MappedProjects[R] {
	if spec.Placement == nil || spec.Refresh == nil {
		panic("memory: a ProjectSpec needs Placement and Refresh")
	}
	if spec.Payload == nil {
		spec.Payload = func(row R) ([]byte, error) { return json.Marshal(row) }
	}
	if spec.Deleted == nil {
		spec.Deleted = func(R) bool { return false }
	}
	return &MappedProjects[R]{spec: spec}
}

// In returns the table as tx sees it. The method value is the argument for [NewStore].
func (m *MappedProjects[R]) In(tx *Tx) ports.ProjectStore {
	projects := m.in(tx)
	tx.projectEvent = projects.event
	return projects
}

// Get returns a row as tx sees it, also a deleted one.
func (m *MappedProjects[R]) Get(tx *Tx, id project.ID) (row R, found bool) {
	dated, found := m.table.in(tx).get(id)
	return dated.row, found
}

// Put adds or replaces a row, unless tx rolls back. Like the host's own SQL, it checks nothing.
func (m *MappedProjects[R]) Put(tx *Tx, row R) { m.in(tx).put(row) }

func (m *MappedProjects[R]) in(tx *Tx) mappedProjects[R] {
	return mappedProjects[R]{tx: tx, spec: m.spec, rows: m.table.in(tx)}
}

type mappedProjects[R any] struct {
	tx   *Tx
	spec ProjectSpec[R]
	rows rows[project.ID, datedRow[R]]
}

func (m mappedProjects[R]) Find(ctx context.Context, filter project.Filter, page func([]project.Placement) error) error {
	var live []project.Placement
	for dated := range m.rows.all() {
		if !m.spec.Deleted(dated.row) {
			live = append(live, m.spec.Placement(dated.row))
		}
	}
	return paginate(ctx, selected(live, filter), page)
}

func (m mappedProjects[R]) Refresh(ctx context.Context, refreshes []project.Refresh) ([]event.Outgoing, error) {
	if err := m.tx.checkWritable(ctx); err != nil {
		return nil, err
	}
	var events []event.Outgoing
	for _, refresh := range refreshes {
		dated, live := m.live(refresh.ID)
		if !live || m.spec.Placement(dated.row).Version != refresh.Version {
			continue
		}
		next := refresh.Placement
		next.Version++
		m.spec.Refresh(&dated.row, next)
		m.put(dated.row)
		upserted, err := m.event(refresh.ID)
		if err != nil {
			return nil, err
		}
		events = append(events, upserted)
	}
	return events, nil
}

func (m mappedProjects[R]) live(id project.ID) (datedRow[R], bool) {
	dated, exists := m.rows.get(id)
	return dated, exists && !m.spec.Deleted(dated.row)
}

func (m mappedProjects[R]) put(row R) {
	id := m.spec.Placement(row).ID
	before, _ := m.rows.get(id)
	m.rows.put(id, datedRow[R]{row, nowButAfter(before.at)})
}

func (m mappedProjects[R]) event(id project.ID) (event.Outgoing, error) {
	dated, live := m.live(id)
	if !live {
		return event.Outgoing{}, fmt.Errorf("%w: %s", project.ErrNotFound, id)
	}
	payload, err := m.spec.Payload(dated.row)
	if err != nil {
		return event.Outgoing{}, event.Defectf(event.CodeStoreRefused, "project %s cannot be encoded: %v", id, err)
	}
	return project.Project{ID: id, Version: m.spec.Placement(dated.row).Version, UpdatedAt: dated.at}.Upserted(payload), nil
}
