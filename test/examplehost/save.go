package main

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/project"
)

// Save creates or updates a project and publishes it. p.Revision is the one that
// the caller read; any other gives project.ErrVersionConflict. A place that the
// handbook refuses gives a *handbook.ReferenceError.
func (h *Host) Save(ctx context.Context, p Project) (Project, error) {
	err := h.db.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		before := Project{ID: p.ID}
		if err := tx.NewSelect().Model(&before).WherePK().Scan(ctx); err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		if before.Revision != p.Revision {
			return project.ErrVersionConflict
		}

		replica := h.store.Join(tx)
		names, err := app.Resolve(ctx, replica, p.references(), before.references())
		if err != nil {
			return err
		}
		p.RegionLabel, p.CityLabel = names.Region, names.City
		if err := write(ctx, tx, &p, before); err != nil {
			return err
		}
		upserted, err := p.upserted(ctx, tx)
		if err != nil {
			return err
		}
		return replica.Enqueue(ctx, upserted)
	})
	if err != nil {
		return Project{}, err
	}
	return p, nil
}

// write stores p as the revision after before, unless someone else has made that.
func write(ctx context.Context, tx bun.Tx, p *Project, before Project) error {
	p.Revision = before.Revision + 1
	err := tx.NewInsert().Model(p).
		Value("edited_at", "greatest(clock_timestamp(), ?)", before.EditedAt.Add(time.Microsecond)).
		On("CONFLICT (id) DO UPDATE").Where("project.revision = ?", before.Revision).
		Returning("edited_at").Scan(ctx)
	if errors.Is(err, sql.ErrNoRows) {
		return project.ErrVersionConflict
	}
	return err
}
