package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// Projects is the built-in project table, for a host that has none of its own.
type Projects struct {
	db     *bun.DB
	cfg    Config
	encode ports.ProjectEncoder
}

// NewProjects returns the built-in table, whose events encode writes.
func NewProjects(db *bun.DB, encode ports.ProjectEncoder, cfg Config) *Projects {
	return &Projects{db: db, cfg: cfg.withDefaults(), encode: encode}
}

// In is the table's ProjectFactory. Its result is a ports.ProjectRepository.
func (p *Projects) In(tx bun.Tx) ports.ProjectStore { return p.on(sqlConn{tx.Tx}) }

// Get returns the projects that exist among ids, in id order.
func (p *Projects) Get(ctx context.Context, ids ...project.ID) ([]project.Project, error) {
	return p.on(sqlConn{p.db.DB}).Get(ctx, ids...)
}

func (p *Projects) on(c conn) builtInTable {
	spec := ProjectSpec{Schema: p.cfg.Schema, Table: "projects", Columns: ProjectColumns{
		ID: "id", Version: "version", RegionID: "region_id", RegionName: "region_name",
		CityID: "city_id", CityName: "city_name", UpdatedAt: "updated_at", UpdatedBy: "updated_by",
	}}
	return builtInTable{projectTable{session{cfg: p.cfg, on: c}, spec, pinsync}, p.encode}
}

type builtInTable struct {
	projectTable
	encode ports.ProjectEncoder
}

var _ ports.ProjectRepository = builtInTable{}

// projectModel has the columns of the table, which are named after the fields.
var projectModel = modelOf[project.Project]()

// nextUpdatedAt rises even if the clock does not, since consumers order by it.
const nextUpdatedAt = `greatest(statement_timestamp(), p.updated_at + interval '1 microsecond')`

func (t builtInTable) within(on session) ports.ProjectStore {
	on.cfg = t.cfg
	t.session = on
	return t
}

func (t builtInTable) Get(ctx context.Context, ids ...project.ID) ([]project.Project, error) {
	return t.projects(ctx, "SELECT "+projectModel.columns+" FROM {schema}.projects AS p WHERE id = ANY($1) ORDER BY id", uuids(ids, itself))
}

func (t builtInTable) Save(ctx context.Context, p project.Project) (project.Project, event.Outgoing, error) {
	const (
		columns = `developer_id, name, country_id, region_id, region_name, city_id, city_name, currency_id, attributes, updated_by, version`
		values  = `$2, $3, $4, $5, $6, $7, $8, nullif($9::bigint, 0), nullif($10::text, '')::jsonb, $11, $12::bigint + 1`
	)
	statement := `UPDATE {schema}.projects AS p SET (` + columns + `, updated_at) = (` + values + `, ` + nextUpdatedAt + `)
		WHERE id = $1 AND version = $12`
	if p.Version == 0 {
		statement = `INSERT INTO {schema}.projects AS p (id, ` + columns + `) VALUES ($1, ` + values + `) ON CONFLICT (id) DO NOTHING`
	}
	saved, err := t.projects(ctx, statement+" RETURNING "+projectModel.columns,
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

func (t builtInTable) Refresh(ctx context.Context, refreshes []project.Refresh) ([]event.Outgoing, error) {
	rows, err := refresh(ctx, t.projectTable, refreshes, projectModel.columns, projectModel.targets)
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

func (t builtInTable) projects(ctx context.Context, statement string, args ...any) ([]project.Project, error) {
	projects, err := query(ctx, t.session, projectModel.targets, statement, args...)
	for i := range projects {
		projects[i].UpdatedAt = projects[i].UpdatedAt.UTC()
	}
	return projects, err
}
