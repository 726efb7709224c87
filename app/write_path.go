package app

import (
	"context"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// Resolve checks a project's references against the replica and returns their
// names, or a *handbook.ReferenceError. had is what the project referred to
// before, or zero for a new one: an archived record may stay but not be chosen.
//
// The region and the city stay share-locked until tx ends, so a concurrent rename either
// comes first or sees the saved project. Call Resolve before locking or writing
// the project's row: the rename takes its locks in that order too.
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

// CheckReference checks one reference, such as the currency of a price, and returns
// its record, or a *handbook.ReferenceError. had is what the entity referred to
// before, if anything: an archived record may stay but not be chosen.
//
// A region or a city stays share-locked until tx ends, as in Resolve. Check several in the
// order of handbook.Key.Compare, in which the consumer locks them.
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
