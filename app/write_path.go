package app

import (
	"context"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// NewWritePath returns the write path in tx, which is a PostgreSQL store's Join of the host's
// transaction, or a transaction of the memory store. It is of no use once that has ended.
func NewWritePath(tx ports.SaveTx) ports.WritePath { return writePath{tx} }

type writePath struct{ tx ports.SaveTx }

func (w writePath) Resolve(ctx context.Context, refs, had handbook.References) (handbook.Names, error) {
	return Resolve(ctx, w.tx, refs, had)
}

func (w writePath) CheckReference(ctx context.Context, key handbook.Key, had ...handbook.Key) (handbook.Record, error) {
	return CheckReference(ctx, w.tx, key, had...)
}

func (w writePath) Publish(ctx context.Context, id project.ID, trace event.Trace) error {
	upserted, err := w.tx.ProjectEvent(ctx, id)
	if err != nil {
		return err
	}
	upserted.Trace = trace
	return w.tx.Enqueue(ctx, upserted)
}

func (w writePath) Enqueue(ctx context.Context, events ...event.Outgoing) error {
	return w.tx.Enqueue(ctx, events...)
}

// Resolve is the [ports.WritePath] method of that name, in tx.
func Resolve(ctx context.Context, tx ports.SaveTx, refs, had handbook.References) (handbook.Names, error) {
	if names, usual, err := tx.ReadNames(ctx, refs); usual || err != nil {
		return names, err
	}
	records, err := tx.ReadReferences(ctx, refs.Keys())
	if err != nil {
		return handbook.Names{}, err
	}
	return handbook.Resolve(refs, had, records)
}

// CheckReference is the [ports.WritePath] method of that name, in tx.
func CheckReference(ctx context.Context, tx ports.SaveTx, key handbook.Key, had ...handbook.Key) (handbook.Record, error) {
	records, err := tx.ReadReferences(ctx, []handbook.Key{key})
	if err != nil {
		return handbook.Record{}, err
	}
	return handbook.CheckReference(key, had, records)
}

// SaveProject creates or updates a project of the built-in store: it resolves the
// names, raises the version and enqueues project-upserted under trace, which may
// be zero. p.Version is the version that the caller read, or 0 for a new project;
// any other gives project.ErrVersionConflict.
func SaveProject(ctx context.Context, tx ports.SaveTx, p project.Project, trace event.Trace) (project.Project, error) {
	before, err := tx.GetProject(ctx, p.ID)
	if err != nil {
		return project.Project{}, err
	}
	if err := p.Validate(); err != nil {
		return project.Project{}, err
	}
	if before.Version != p.Version {
		return project.Project{}, project.ErrVersionConflict
	}

	names, err := Resolve(ctx, tx, p.References, before.References)
	if err != nil {
		return project.Project{}, err
	}
	p.RegionName = names.Region
	p.CityName = names.City
	saved, upserted, err := tx.PutProject(ctx, p)
	if err != nil {
		return project.Project{}, err
	}
	upserted.Trace = trace
	return saved, tx.Enqueue(ctx, upserted)
}
