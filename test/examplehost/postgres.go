package main

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

//go:embed schema.sql
var schema string

var projectSpec = postgres.ProjectSpec{
	Schema: "public", Table: "projects", Snapshots: "project_snapshots",
	Columns: postgres.ProjectColumns{
		ID: "id", Version: "revision", UpdatedAt: "edited_at", UpdatedBy: "edited_by",
		RegionID: "region_id", RegionName: "region_label", CityID: "city_id", CityName: "city_label",
	},
}

type postgresStorage struct{ database *postgres.Database }

func newPostgresStorage(database *postgres.Database) Storage { return postgresStorage{database} }

func (s postgresStorage) InTx(ctx context.Context, fn func(Rows, ports.WritePath) error) error {
	return s.database.DB.RunInTx(ctx, nil, func(_ context.Context, tx bun.Tx) error {
		return fn(postgresRows{tx}, app.NewWritePath(s.database.Join(tx)))
	})
}

type postgresRows struct{ tx bun.Tx }

func (r postgresRows) Get(ctx context.Context, id uuid.UUID) (Project, error) {
	p := Project{ID: id}
	err := r.tx.NewSelect().Model(&p).WherePK().Scan(ctx)
	if errors.Is(err, sql.ErrNoRows) {
		return p, nil
	}
	return p, err
}

func (r postgresRows) Put(ctx context.Context, p *Project) error {
	err := r.tx.NewInsert().Model(p).
		Value("edited_at", "greatest(clock_timestamp(), ?)", p.EditedAt.Add(time.Microsecond)).
		On("CONFLICT (id) DO UPDATE").Where("project.revision = ?", p.Revision-1).
		Returning("edited_at").Scan(ctx)
	if errors.Is(err, sql.ErrNoRows) {
		return project.ErrVersionConflict
	}
	return err
}
