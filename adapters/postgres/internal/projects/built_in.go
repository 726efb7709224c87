package projects

import (
	"context"
	"errors"
	"fmt"

	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/schema"
	"github.com/pin-chessboard/pinsync/adapters/postgres/internal/session"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// BuiltIn is the table for a host that has none of its own.
type BuiltIn struct {
	projectTable
	migrations schema.Migrations
	encode     ports.ProjectEncoder
}

// NewBuiltIn returns the table that migrations make in a schema, whose events encode writes.
func NewBuiltIn(schemaName string, migrations schema.Migrations, encode ports.ProjectEncoder) *BuiltIn {
	table := projectTable{schema: schemaName, name: "projects", actor: project.SystemActor, columns: Columns{
		ID: "id", Version: "version", RegionID: "region_id", RegionName: "region_name",
		CityID: "city_id", CityName: "city_name", UpdatedAt: "updated_at", UpdatedBy: "updated_by",
	}}
	return &BuiltIn{table, migrations, encode}
}

// projectModel has the columns of the table, which are named after the fields.
var projectModel = session.ModelOf[project.Project]()

// nextUpdatedAt rises even if the clock does not, since consumers order by it.
const nextUpdatedAt = `greatest(statement_timestamp(), p.updated_at + interval '1 microsecond')`

// CheckShape implements Table.
func (t *BuiltIn) CheckShape(ctx context.Context, on session.Session) error {
	on.Schema = t.schema
	return t.migrations.Check(ctx, on)
}

// Get returns the projects that exist among ids, in id order.
func (t *BuiltIn) Get(ctx context.Context, on session.Session, ids ...project.ID) ([]project.Project, error) {
	return t.queryProjects(ctx, on, "SELECT "+projectModel.Columns+" FROM {schema}.projects AS p WHERE id = ANY($1) ORDER BY id", session.UUIDs(ids))
}

// Payload returns what an event of the project would carry now.
func (t *BuiltIn) Payload(ctx context.Context, on session.Session, id project.ID) ([]byte, error) {
	found, err := t.Get(ctx, on, id)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%w: %s", project.ErrNotFound, id)
	}
	return t.encode(found[0])
}

func (t *BuiltIn) event(ctx context.Context, on session.Session, id project.ID) (event.Outgoing, error) {
	row, err := t.lock(ctx, on, id)
	if err != nil {
		return event.Outgoing{}, err
	}
	payload, err := t.Payload(ctx, on, id)
	return row.upserted(payload), err
}

func (t *BuiltIn) put(ctx context.Context, on session.Session, p project.Project) (project.Project, event.Outgoing, error) {
	const (
		columns = `developer_id, name, country_id, region_id, region_name, city_id, city_name, currency_id, attributes, updated_by, version`
		values  = `$2, $3, $4, $5, $6, $7, $8, nullif($9::bigint, 0), nullif($10::text, '')::jsonb, $11, $12::bigint + 1`
	)
	statement := `UPDATE {schema}.projects AS p SET (` + columns + `, updated_at) = (` + values + `, ` + nextUpdatedAt + `)
		WHERE id = $1 AND version = $12`
	if p.Version == 0 {
		statement = `INSERT INTO {schema}.projects AS p (id, ` + columns + `) VALUES ($1, ` + values + `) ON CONFLICT (id) DO NOTHING`
	}
	saved, err := t.queryProjects(ctx, on, statement+" RETURNING "+projectModel.Columns,
		p.ID, p.DeveloperID, p.Name, p.CountryID, p.RegionID, p.RegionName, p.CityID, p.CityName,
		p.CurrencyID, string(p.Attributes), p.UpdatedBy, p.Version)
	if refusal, ok := errors.AsType[*event.Defect](err); ok {
		err = fmt.Errorf("%w: %s", project.ErrInvalid, refusal.Reason)
	} else if err == nil && len(saved) == 0 {
		err = project.ErrVersionConflict
	}
	if err != nil {
		return project.Project{}, event.Outgoing{}, err
	}
	payload, err := t.encode(saved[0])
	return saved[0], saved[0].Upserted(payload), err
}

func (t *BuiltIn) refresh(ctx context.Context, on session.Session, refreshes []project.Refresh) ([]event.Outgoing, error) {
	rows, err := updateNames(ctx, on, t.projectTable, refreshes, projectModel.Columns, projectModel.Targets)
	if err != nil {
		return nil, err
	}
	events := make([]event.Outgoing, len(rows))
	for i, r := range rows {
		r.content.UpdatedAt = r.content.UpdatedAt.UTC()
		payload, err := t.encode(r.content)
		if err != nil {
			return nil, event.Defectf(event.CodeStoreRefused, "project %s cannot be encoded: %v", r.id, err)
		}
		events[i] = r.upserted(payload)
	}
	return events, nil
}

func (t *BuiltIn) queryProjects(ctx context.Context, on session.Session, statement string, args ...any) ([]project.Project, error) {
	on.Schema = t.schema
	projects, err := session.Query(ctx, on, projectModel.Targets, statement, args...)
	for i := range projects {
		projects[i].UpdatedAt = projects[i].UpdatedAt.UTC()
	}
	return projects, err
}
