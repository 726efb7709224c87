package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/telemetry"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

var errInvalid = errors.New("invalid request")

// Project is a row of the host's table.
type Project struct {
	ID          uuid.UUID `bun:",pk" json:"Id"`
	Title       string
	Floors      int32
	CountryID   int64
	RegionID    int64
	RegionLabel string
	CityID      int64
	CityLabel   string
	Price       int64 // of a square metre, in the currency's smallest unit
	CurrencyID  int64 // 0 until there is a price
	Revision    int64 // 0 until the project is first saved
	EditedAt    time.Time
	EditedBy    string
}

func (p Project) references() handbook.References {
	return handbook.References{CountryID: p.CountryID, RegionID: p.RegionID, CityID: p.CityID}
}

// Storage keeps the projects.
type Storage interface {
	// InTx commits unless fn fails.
	InTx(ctx context.Context, fn func(Rows, ports.WritePath) error) error
}

// Rows is the project table in one transaction.
type Rows interface {
	// Get returns a project of revision 0 if there is none.
	Get(ctx context.Context, id uuid.UUID) (Project, error)
	// Put returns project.ErrVersionConflict unless p's revision follows the stored one.
	Put(ctx context.Context, p *Project) error
}

// Edit is a change to a project.
type Edit interface {
	apply(ctx context.Context, path ports.WritePath, p *Project) error
}

// Details creates a project, or changes all but its price. Revision is the one that the editor read.
type Details struct {
	Revision                    int64
	Title, EditedBy             string
	Floors                      int32
	CountryID, RegionID, CityID int64
}

func (d Details) apply(ctx context.Context, path ports.WritePath, p *Project) error {
	switch {
	case strings.TrimSpace(d.Title) == "" || strings.ContainsRune(d.Title+d.EditedBy, 0) || d.Floors < 1:
		return fmt.Errorf("%w: a project needs a Title of plain text, and Floors", errInvalid)
	case d.Revision != p.Revision:
		return project.ErrVersionConflict
	}
	refs := handbook.References{CountryID: d.CountryID, RegionID: d.RegionID, CityID: d.CityID}
	names, err := path.Resolve(ctx, refs, p.references())
	if err != nil {
		return err
	}
	p.Title, p.Floors, p.EditedBy = d.Title, d.Floors, d.EditedBy
	p.CountryID, p.RegionID, p.CityID = d.CountryID, d.RegionID, d.CityID
	p.RegionLabel, p.CityLabel = names.Region, names.City
	return nil
}

// Pricing sets a project's price.
type Pricing struct{ Revision, Price, CurrencyID int64 }

func (e Pricing) apply(ctx context.Context, path ports.WritePath, p *Project) error {
	switch {
	case e.Price < 1:
		return fmt.Errorf("%w: the Price must be above 0", errInvalid)
	case p.Revision == 0:
		return project.ErrNotFound
	case e.Revision != p.Revision:
		return project.ErrVersionConflict
	}
	had := handbook.Key{Kind: handbook.Currency, ID: p.CurrencyID}
	if _, err := path.CheckReference(ctx, handbook.Key{Kind: handbook.Currency, ID: e.CurrencyID}, had); err != nil {
		return err
	}
	p.Price, p.CurrencyID = e.Price, e.CurrencyID
	return nil
}

// save checks an edit, writes the row and publishes it, all in one transaction.
func save(ctx context.Context, storage Storage, id uuid.UUID, edit Edit) (p Project, err error) {
	err = storage.InTx(ctx, func(rows Rows, path ports.WritePath) error {
		p, err = rows.Get(ctx, id)
		if err != nil {
			return err
		}
		if err := edit.apply(ctx, path, &p); err != nil {
			return err
		}
		p.Revision++
		if err := rows.Put(ctx, &p); err != nil {
			return err
		}
		return path.Publish(ctx, id, telemetry.TraceFrom(ctx))
	})
	return p, err
}

func load(ctx context.Context, storage Storage, id uuid.UUID) (p Project, err error) {
	err = storage.InTx(ctx, func(rows Rows, _ ports.WritePath) error {
		p, err = rows.Get(ctx, id)
		return err
	})
	if err == nil && p.Revision == 0 {
		return Project{}, project.ErrNotFound
	}
	return p, err
}
