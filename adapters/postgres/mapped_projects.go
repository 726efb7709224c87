package postgres

import (
	"cmp"
	"context"
	"fmt"

	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/projects"
	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// ProjectSpec describes a project table that someone else owns and migrates. Every
// name is exact, as if it stood in double quotes.
type ProjectSpec struct {
	// Schema holds the table and the view; default Config.Schema.
	Schema  string
	Table   string
	Columns ProjectColumns
	// Publish lists the columns of each project's payload, which is a JSON object with
	// their names as keys, in this order. Set either Publish or Snapshots.
	Publish []string
	// Snapshots is a view with a uuid id and a JSON payload, which gives each project's event.
	Snapshots string
	// Actor is what a refresh writes to Columns.UpdatedBy; default project.SystemActor.
	Actor string
}

// ProjectColumns names the columns that a name refresh reads and writes.
type ProjectColumns struct {
	// ID is a uuid, and Version an integer that every edit raises.
	ID, Version string
	// Give the region's pair, the city's or both: an integer and a text, which may be NULL.
	RegionID, RegionName string
	CityID, CityName     string
	// UpdatedAt is optional: a timestamptz, or a timestamp in UTC.
	UpdatedAt string
	// UpdatedBy is optional: a text or a uuid, which gets the spec's Actor.
	UpdatedBy string
	// Deleted is optional: a boolean, or a time that is NULL while the project lives. A deleted
	// project is neither refreshed nor published.
	Deleted string
}

// Validate finds what is wrong with s whatever the database holds.
func (s ProjectSpec) Validate() error { return s.table().Validate() }

func (s ProjectSpec) table() *projects.Mapped {
	return projects.NewMapped(s.Schema, s.Table, projects.Columns(s.Columns), s.Publish, s.Snapshots, s.Actor)
}

// MappedProjects is a project table that someone else owns and migrates. pinsync
// refreshes the names in it, and never alters it. [Store.CheckShape] checks it.
type MappedProjects struct {
	pool  session.Pool
	table *projects.Mapped
}

// NewMappedProjects returns the table that spec describes, or what spec.Validate finds.
func NewMappedProjects(db *bun.DB, spec ProjectSpec, cfg Config) (*MappedProjects, error) {
	if err := spec.Validate(); err != nil {
		return nil, fmt.Errorf("project spec: %w", err)
	}
	pool := cfg.pool(db)
	spec.Schema = cmp.Or(spec.Schema, pool.Schema)
	return &MappedProjects{pool, spec.table()}, nil
}

// In is the table's ProjectFactory. A store that has it joins transactions of every kind.
func (m *MappedProjects) In(tx bun.Tx) ports.ProjectStore {
	return projects.In(m.table, tx, m.pool.Config)
}

// MappedProject is a row of a mapped table. A NULL is read as zero.
type MappedProject struct {
	project.Placement
	// Snapshot is the payload that its event would have.
	Snapshot []byte
}

// Get returns the projects that exist among ids and are not deleted, in id order.
func (m *MappedProjects) Get(ctx context.Context, ids ...project.ID) ([]MappedProject, error) {
	placements, payloads, err := m.table.Get(ctx, m.pool.Session, ids)
	if err != nil {
		return nil, err
	}
	return session.Column(placements, func(p *project.Placement) MappedProject { return MappedProject{*p, payloads[p.ID]} }), nil
}

// Payload returns what an event of the project would carry now, or project.ErrNotFound.
func (m *MappedProjects) Payload(ctx context.Context, id project.ID) ([]byte, error) {
	found, err := m.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%w: %s", project.ErrNotFound, id)
	}
	return found[0].Snapshot, nil
}
