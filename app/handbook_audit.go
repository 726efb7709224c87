package app

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/audit"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

func (r *replica) identify(record *handbook.Record) (audit.Key, audit.Version) {
	key := audit.Key{byte(record.Kind)}
	binary.BigEndian.PutUint64(key[1:], uint64(record.ID))
	return key, audit.Version{record.Version}
}

func (r *replica) describe(key audit.Key) string {
	return handbook.Key{Kind: handbook.Kind(key[0]), ID: int64(binary.BigEndian.Uint64(key[1:]))}.String()
}

func (r *replica) count(ctx context.Context, topic string) (int64, error) {
	return r.db.Count(ctx, r.kinds[topic])
}

// scan reads parents before their children, to notice unresolved references.
func (r *replica) scan(ctx context.Context, report *Report, page func([]handbook.Record) error) error {
	parents := map[handbook.Key]bool{}
	for _, kind := range []handbook.Kind{handbook.Currency, handbook.Country, handbook.Region, handbook.City} {
		err := r.db.Scan(ctx, kind, func(records []handbook.Record) error {
			for _, record := range records {
				if kind != handbook.City {
					parents[record.Key()] = true
				}
				for _, parent := range record.Parents() {
					if !parents[parent] {
						report.note(audit.Unresolved, func() string { return fmt.Sprintf("%s refers to %s", record.Key(), parent) })
					}
				}
			}
			return page(records)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *replica) checkProjects(ctx context.Context, report *Report, repair bool) error {
	outdated := map[handbook.Key]bool{}
	// One snapshot, or a rename between the two reads would look like drift.
	err := r.db.View(ctx, func(ctx context.Context, tx ports.Tx) error {
		if tx.Projects() == nil {
			return nil
		}
		return tx.Projects().Find(ctx, project.Filter{All: true}, func(page []project.Placement) error {
			return checkPlacements(ctx, tx, page, report, outdated)
		})
	})
	if err != nil || !repair {
		return err
	}
	places := slices.SortedFunc(maps.Keys(outdated), handbook.Key.Compare)
	refresh := func(places []handbook.Key) error { return r.refreshPlaces(ctx, places, report) }
	return isolate(places, refresh, func(place handbook.Key, defect *event.Defect) {
		report.Unrepaired.add(func() string { return fmt.Sprintf("the projects of %s: %s", place, defect.Reason) })
	})
}

func checkPlacements(ctx context.Context, tx ports.Tx, page []project.Placement, report *Report, outdated map[handbook.Key]bool) error {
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
				report.note(audit.Unresolved, func() string { return fmt.Sprintf("project %s refers to %s", p.ID, place) })
			}
		}
		if _, used := current.Apply(p); len(used) > 0 {
			report.note(audit.ProjectName, func() string { return fmt.Sprintf("project %s in %s", p.ID, used[0].Key) })
			for _, rename := range used {
				outdated[rename.Key] = true
			}
		}
	}
	return nil
}

// refreshPlaces gives the projects in places the names that are stored now.
func (r *replica) refreshPlaces(ctx context.Context, places []handbook.Key, report *Report) error {
	for attempt := 0; ; attempt++ {
		var done refreshed
		err := r.db.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error {
			heads, err := tx.Lock(ctx, places)
			if err != nil {
				return err
			}
			renames := make([]handbook.Rename, len(heads))
			for i, head := range heads {
				renames[i] = handbook.Rename{Key: head.Key, Name: head.Name}
			}
			done, err = r.refresh(ctx, tx, renames, immediatePasses, func(int) event.Trace { return event.Trace{}.OrNew(uuid.New()) })
			return err
		})
		if err == nil {
			report.RefreshedProjects += int64(done.projects)
		}
		_, lost := errors.AsType[*lostRefresh](err)
		raced := lost || errors.Is(err, ports.ErrConflict)
		if !raced || attempt == delayedPasses || !sleep(ctx, r.conflictWait.after(attempt)) {
			return err
		}
	}
}
