package postgres

import (
	"context"
	"fmt"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/project"
)

// projectPage is how many projects, with their events, a refresh holds at a time.
const projectPage = 2000

// Find locks the projects in one pass by id, so that two refreshes cannot
// deadlock and none can lose to an edit. A cursor keeps memory flat.
func (t projectTable) Find(ctx context.Context, filter project.Filter, page func([]project.Placement) error) error {
	statement := `DECLARE pinsync_projects NO SCROLL CURSOR FOR
		SELECT id, version, region_id, region_name, city_id, city_name FROM {schema}.projects`
	var args []any
	if !filter.All {
		statement += " WHERE region_id = ANY($1) OR city_id = ANY($2) ORDER BY id FOR NO KEY UPDATE"
		args = []any{filter.RegionIDs, filter.CityIDs}
	}
	if _, err := t.exec(ctx, statement, args...); err != nil {
		return err
	}
	for more := true; more; {
		placements, err := query(ctx, t.session, placementFields, fmt.Sprintf("FETCH %d FROM pinsync_projects", projectPage))
		if more = len(placements) == projectPage; err == nil && len(placements) > 0 {
			err = page(placements)
		}
		if err != nil {
			return err
		}
	}
	_, err := t.exec(ctx, "CLOSE pinsync_projects")
	return err
}

func placementFields(p *project.Placement) []any {
	return []any{&p.ID, &p.Version, &p.RegionID, &p.RegionName, &p.CityID, &p.CityName}
}

func (t projectTable) Refresh(ctx context.Context, refreshes []project.Refresh) ([]event.Outgoing, error) {
	changed, err := t.projects(ctx, `
		UPDATE {schema}.projects AS p
		SET region_name = u.region_name, city_name = u.city_name,
			version = p.version + 1, updated_at = `+nextUpdatedAt+`, updated_by = $5
		FROM unnest($1::uuid[], $2::bigint[], $3::text[], $4::text[]) AS u(id, version, region_name, city_name)
		WHERE p.id = u.id AND p.version = u.version
		RETURNING `+projectColumns,
		uuids(refreshes, func(r *project.Refresh) project.ID { return r.ID }),
		column(refreshes, func(r *project.Refresh) int64 { return r.Version }),
		column(refreshes, func(r *project.Refresh) string { return r.RegionName }),
		column(refreshes, func(r *project.Refresh) string { return r.CityName }),
		project.SystemActor)
	if err != nil {
		return nil, err
	}
	events := make([]event.Outgoing, len(changed))
	for i, p := range changed {
		payload, err := t.encode(p)
		if err != nil {
			return nil, event.Defectf(event.CodeStoreRefused, "project %s cannot be encoded: %v", p.ID, err)
		}
		events[i] = p.Upserted(payload)
	}
	return events, nil
}
