package replica

import (
	"context"
	"errors"

	"github.com/pin-chessboard/pinsync/app/internal/source"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// ForecastNames counts the projects that show another name than the replica will, once it has
// all that the topics hold. It only reads, and does without a replica that is still to be made.
func (h *Handler) ForecastNames(ctx context.Context, src source.Source[handbook.Record], meter *source.Meter) (project.Forecast, error) {
	var hasProjects bool
	err := h.Store.View(ctx, func(_ context.Context, tx ports.Tx) error {
		hasProjects = tx.Projects() != nil
		return nil
	})
	if err != nil || !hasProjects {
		return project.Forecast{}, err
	}
	names, err := h.comingNames(ctx, src, meter)
	if err != nil {
		return project.Forecast{}, err
	}
	var forecast project.Forecast
	err = h.Store.View(ctx, func(ctx context.Context, tx ports.Tx) error {
		return tx.Projects().Find(ctx, project.Filter{All: true}, func(page []project.Placement) error {
			forecast.Add(names, page)
			return nil
		})
	})
	return forecast, err
}

// comingNames returns the name of each region and city at its highest version.
func (h *Handler) comingNames(ctx context.Context, src source.Source[handbook.Record], meter *source.Meter) (project.Renames, error) {
	names := project.Renames{}
	versions := map[handbook.Key]int64{}
	offer := func(record *handbook.Record) {
		key := record.Key()
		if stored, exists := versions[key]; key.Kind.IsPlace() && (!exists || handbook.Newer.Admits(stored, record.Version)) {
			versions[key] = record.Version
			names[key] = handbook.Rename{Key: key, Name: record.Name}
		}
	}
	for _, kind := range []handbook.Kind{handbook.Region, handbook.City} {
		err := h.Store.Scan(ctx, kind, func(page []handbook.Record) error {
			for i := range page {
				offer(&page[i])
			}
			return nil
		})
		if err != nil && !errors.Is(err, ports.ErrNotMigrated) {
			return nil, err
		}
	}
	bounds, err := src.Bounds(ctx)
	if err != nil {
		return nil, err
	}
	return names, src.Read(ctx, bounds, meter, func(_ event.Partition, e *decoded) error {
		if e.Storable() {
			offer(&e.Row)
		}
		return nil
	})
}

// FilledColumns finds none: the replica's tables are pinsync's own, and every event fills them whole.
func (h *Handler) FilledColumns(context.Context) ([]string, error) { return nil, nil }

// Fills is never asked, since FilledColumns finds none.
func (h *Handler) Fills(*handbook.Record) []string { return nil }
