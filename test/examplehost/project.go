package main

import (
	"encoding/json"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
)

// Project is a row of the host's table, and the payload of its event.
type Project struct {
	ID          uuid.UUID `bun:",pk" json:"Id"`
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

func (p Project) upserted() (event.Outgoing, error) {
	payload, err := json.Marshal(p)
	return event.Outgoing{
		AggregateID: p.ID, AggregateType: project.AggregateType,
		Version: p.Revision, OccurredAt: p.EditedAt, Payload: payload,
	}, err
}
