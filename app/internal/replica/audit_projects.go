package replica

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pin-chessboard/pinsync/app/internal/batch"
	"github.com/pin-chessboard/pinsync/app/internal/task"
	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// placesPerRefresh bounds the places whose saves wait for one transaction.
const placesPerRefresh = 200

// RefreshProjects gives projects the names that AuditProjects has found them to lack. It leaves out
// a place whose name has changed since: a rename has reached its projects, and an edit by hand must not.
func (h *Handler) RefreshProjects(ctx context.Context, names audit.Names, report *audit.Report) error {
	var places []handbook.Key
	for key := range names {
		places = append(places, recordKey(key))
	}
	slices.SortFunc(places, handbook.Key.Compare)
	refresh := func(places []handbook.Key) error {
		return batch.RetryLockWaits(ctx, h.Reporter, func(lockWaits int) error { return h.refreshPlaces(ctx, places, names, lockWaits, report) })
	}
	refuse := func(place handbook.Key, defect *event.Defect) {
		report.Unrepaired.Add(1, func() string { return fmt.Sprintf("the projects of %s: %s", place, defect.Reason) })
	}
	for some := range slices.Chunk(places, placesPerRefresh) {
		if err := event.Isolate(some, refresh, refuse); err != nil {
			return err
		}
	}
	return nil
}

// AuditProjects reports the projects that show another name than the replica, and returns those names.
func (h *Handler) AuditProjects(ctx context.Context, report *audit.Report) (audit.Names, error) {
	outdated := audit.Names{}
	// One snapshot, or a rename between the two reads would look like drift.
	err := h.Store.View(ctx, func(ctx context.Context, tx ports.Tx) error {
		if tx.Projects() == nil {
			return nil
		}
		return tx.Projects().Find(ctx, project.Filter{All: true}, func(page []project.Placement) error {
			return checkPlacements(ctx, tx, page, report, outdated)
		})
	})
	return outdated, err
}

func checkPlacements(ctx context.Context, tx ports.Tx, page []project.Placement, report *audit.Report, outdated audit.Names) error {
	var places []handbook.Key
	for _, p := range page {
		places = append(places, p.Places()...)
	}
	current, err := currentNames(ctx, tx, places)
	if err != nil {
		return err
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
				outdated[auditKey(rename.Key)] = rename.Name
			}
		}
	}
	return nil
}

// currentNames returns the name of each of places that the replica has.
func currentNames(ctx context.Context, tx ports.Tx, places []handbook.Key) (project.Renames, error) {
	records, err := tx.Read(ctx, places)
	current := project.Renames{}
	for _, record := range records {
		current[record.Key()] = handbook.Rename{Key: record.Key(), Name: record.Name}
	}
	return current, err
}

// refreshPlaces gives the projects in places their names, where those are still stored.
func (h *Handler) refreshPlaces(ctx context.Context, places []handbook.Key, names audit.Names, lockWaits int, report *audit.Report) error {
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
			var renames []handbook.Rename
			for _, head := range heads {
				if head.Name == names[auditKey(head.Key)] {
					renames = append(renames, handbook.Rename{Key: head.Key, Name: head.Name})
				}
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
