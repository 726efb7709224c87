package main

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/adapters/wiring/memorywire"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// MemoryHost is a Host with no server, and what a test reaches it through. It is not in a test
// file, since wire reads none.
type MemoryHost struct {
	*Host
	Broker     *memory.Broker
	DimProject ports.DimensionStore[projectRow]
}

func newMemoryDimProject() ports.DimensionStore[projectRow] { return memory.NewDimension[projectRow]() }

func newMemoryTable() *memory.MappedProjects[Project] {
	return memory.NewMappedProjects(memory.ProjectSpec[Project]{
		Placement: func(p Project) project.Placement {
			return project.Placement{
				ID: p.ID, Version: p.Revision, RegionID: p.RegionID, RegionName: p.RegionLabel, CityID: p.CityID, CityName: p.CityLabel,
			}
		},
		Refresh: func(p *Project, to project.Placement) {
			p.Revision, p.RegionLabel, p.CityLabel = to.Version, to.RegionName, to.CityName
		},
	})
}

func memoryProjects(table *memory.MappedProjects[Project]) memorywire.Projects { return table.In }

type memoryStorage struct {
	store *memory.Store
	table *memory.MappedProjects[Project]
}

func newMemoryStorage(store *memory.Store, table *memory.MappedProjects[Project]) Storage {
	return memoryStorage{store, table}
}

func (s memoryStorage) InTx(ctx context.Context, fn func(Rows, ports.WritePath) error) error {
	return s.store.RunInTx(ctx, func(_ context.Context, tx *memory.Tx) error {
		return fn(memoryRows{tx, s.table}, app.NewWritePath(tx))
	})
}

// memoryRows meets no conflict, since its transactions run one at a time.
type memoryRows struct {
	tx    *memory.Tx
	table *memory.MappedProjects[Project]
}

func (r memoryRows) Get(_ context.Context, id uuid.UUID) (Project, error) {
	p, _ := r.table.Get(r.tx, id)
	p.ID = id
	return p, nil
}

func (r memoryRows) Put(_ context.Context, p *Project) error {
	p.EditedAt = time.Now()
	r.table.Put(r.tx, *p)
	return nil
}
