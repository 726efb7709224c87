package replica

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// AuditProjects reports the projects that show an outdated name and, with repair, refreshes them.
func (h *Handler) AuditProjects(ctx context.Context, report *audit.Report, repair bool) error {
	places, err := h.outdatedPlaces(ctx, report)
	if err != nil || !repair {
		return err
	}
	refresh := func(places []handbook.Key) error {
		return batch.RetryLockWaits(ctx, h.Reporter, func(lockWaits int) error { return h.refreshPlaces(ctx, places, lockWaits, report) })
	}
	return event.Isolate(places, refresh, func(place handbook.Key, defect *event.Defect) {
		report.Unrepaired.Add(1, func() string { return fmt.Sprintf("the projects of %s: %s", place, defect.Reason) })
	})
}

// outdatedPlaces returns the regions and cities whose name some project lacks.
func (h *Handler) outdatedPlaces(ctx context.Context, report *audit.Report) ([]handbook.Key, error) {
	outdated := map[handbook.Key]bool{}
	// One snapshot, or a rename between the two reads would look like drift.
	err := h.Store.View(ctx, func(ctx context.Context, tx ports.Tx) error {
		if tx.Projects() == nil {
			return nil
		}
		return tx.Projects().Find(ctx, project.Filter{All: true}, func(page []project.Placement) error {
			return checkPlacements(ctx, tx, page, report, outdated)
		})
	})
	return slices.SortedFunc(maps.Keys(outdated), handbook.Key.Compare), err
}

func checkPlacements(ctx context.Context, tx ports.Tx, page []project.Placement, report *audit.Report, outdated map[handbook.Key]bool) error {
	var places []handbook.Key
	for _, p := range page {
		places = append(places, p.Places()...)
	}
	records, err := tx.Read(ctx, places)
	if err != nil {
		return err
	}
	current := project.Renames{}
	for _, record := range records {
		current[record.Key()] = handbook.Rename{Key: record.Key(), Name: record.Name}
	}

	report.Projects += int64(len(page))
	for _, p := range page {
		for _, place := range p.Places() {
			if _, known := current[place]; !known {
				report.Note(audit.Unresolved, func() string { return fmt.Sprintf("project %s refers to %s", p.ID, place) })
			}
		}
		if _, used := current.Apply(p); len(used) > 0 {
			report.Note(audit.ProjectName, func() string { return fmt.Sprintf("project %s in %s", p.ID, used[0].Key) })
			for _, rename := range used {
				outdated[rename.Key] = true
			}
		}
	}
	return nil
}

// refreshPlaces gives the projects in places the names that are stored now.
func (h *Handler) refreshPlaces(ctx context.Context, places []handbook.Key, lockWaits int, report *audit.Report) error {
	ceilings := handbook.Ceilings{}
	for _, place := range places {
		ceilings[place] = handbook.NoCeiling
	}
	for attempt := 0; ; attempt++ {
		var done refreshed
		err := h.atomically(ctx, lockWaits, func(ctx context.Context, tx ports.Tx) error {
			heads, err := tx.Lock(ctx, ceilings)
			if err != nil {
				return err
			}
			renames := make([]handbook.Rename, len(heads))
			for i, head := range heads {
				renames[i] = handbook.Rename{Key: head.Key, Name: head.Name}
			}
			done, err = h.refresh(ctx, tx, renames, immediatePasses, noTrace)
			return err
		})
		if err == nil {
			report.RefreshedProjects += int64(done.projects)
		}
		_, lost := errors.AsType[*lostRefresh](err)
		raced := lost || errors.Is(err, ports.ErrConflict)
		if !raced || attempt == delayedPasses || !task.Sleep(ctx, h.ConflictWait.After(attempt)) {
			return err
		}
	}
}
