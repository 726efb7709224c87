package main

import (
	"context"
	"encoding/json"

	"github.com/google/uuid"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// projectStore is the host's table as one of pinsync's transactions sees it.
type projectStore struct{ tx bun.Tx }

func projectsIn(tx bun.Tx) ports.ProjectStore { return projectStore{tx} }

// Find pages by id, which a refresh does not change. It takes no locks: Refresh
// checks the revision, and pinsync reads a project again if it was edited meanwhile.
func (s projectStore) Find(ctx context.Context, filter project.Filter, page func([]project.Placement) error) error {
	const pageSize = 1000
	for after := uuid.Nil; ; {
		var found []project.Placement
		err := s.tx.NewRaw(`
			SELECT id, revision AS version, region_id, region_label AS region_name, city_id, city_label AS city_name
			FROM projects WHERE (? OR region_id = ANY(?) OR city_id = ANY(?)) AND id > ? ORDER BY id LIMIT ?`,
			filter.All, pgdialect.Array(filter.RegionIDs), pgdialect.Array(filter.CityIDs), after, pageSize,
		).Scan(ctx, &found)
		if err != nil || len(found) == 0 {
			return err
		}
		after = found[len(found)-1].ID
		if err := page(found); err != nil || len(found) < pageSize {
			return err
		}
	}
}

// Refresh moves edited_at forward even if the clock stands still, since
// dimensions keep the event with the latest time.
func (s projectStore) Refresh(ctx context.Context, refreshes []project.Refresh) ([]event.Outgoing, error) {
	wanted, err := json.Marshal(refreshes)
	if err != nil {
		return nil, err
	}
	var changed []Project
	err = s.tx.NewRaw(`
		UPDATE projects AS p
		SET region_label = r."RegionName", city_label = r."CityName", revision = p.revision + 1,
			edited_by = ?, edited_at = greatest(clock_timestamp(), p.edited_at + interval '1 microsecond')
		FROM json_to_recordset(?) AS r("ID" uuid, "Version" bigint, "RegionName" text, "CityName" text)
		WHERE p.id = r."ID" AND p.revision = r."Version"
		RETURNING p.*`, project.SystemActor, string(wanted),
	).Scan(ctx, &changed)
	if err != nil {
		return nil, err
	}
	events := make([]event.Outgoing, len(changed))
	for i, p := range changed {
		if events[i], err = p.upserted(); err != nil {
			return nil, err
		}
	}
	return events, nil
}
