package main

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/uptrace/bun"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
)

// Project is a row of the host's table.
type Project struct {
	ID          uuid.UUID `bun:",pk"`
	Title       string
	Floors      int64
	CountryID   int64
	RegionID    int64
	RegionLabel string
	CityID      int64
	CityLabel   string
	Revision    int64 // 0 until the project is first saved
	EditedAt    time.Time
	EditedBy    string
}

func (p Project) references() handbook.References {
	return handbook.References{CountryID: p.CountryID, RegionID: p.RegionID, CityID: p.CityID}
}

// upserted takes the payload from the view, as a name refresh does.
func (p Project) upserted(ctx context.Context, tx bun.Tx) (event.Outgoing, error) {
	e := event.Outgoing{AggregateID: p.ID, AggregateType: project.AggregateType, Version: p.Revision, OccurredAt: p.EditedAt}
	err := tx.QueryRowContext(ctx, "SELECT payload FROM project_snapshots WHERE id = ?", p.ID).Scan(&e.Payload)
	return e, err
}
