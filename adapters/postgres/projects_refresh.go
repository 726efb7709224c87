package postgres

import (
	"context"
	"fmt"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/project"
)

// projectPage is how many projects, with their events, a refresh holds at a time.
const projectPage = 2000

const (
	selectPlacements = "SELECT id, version, region_id, region_name, city_id, city_name FROM {schema}.projects"
	// Ordering by the id's bytes is ordering by id, but does not tempt the planner
	// into walking the whole primary key.
	inPlaces = " WHERE (region_id = ANY($1) OR city_id = ANY($2)) %s ORDER BY uuid_send(id) %s FOR NO KEY UPDATE"
)

// Find locks the projects in one pass by id, so that two refreshes cannot
// deadlock and none can lose to an edit. Most places have less than a page of
// them, which takes one statement.
func (t projectTable) Find(ctx context.Context, filter project.Filter, page func([]project.Placement) error) error {
	if filter.All {
		return t.pageThrough(ctx, page, selectPlacements)
	}
	first, err := query(ctx, t.session, placementFields,
		selectPlacements+fmt.Sprintf(inPlaces, "", "LIMIT $3"), filter.RegionIDs, filter.CityIDs, projectPage)
	if err != nil || len(first) == 0 {
		return err
	}
	last := first[len(first)-1].ID
	if err := page(first); err != nil || len(first) < projectPage {
		return err
	}
	return t.pageThrough(ctx, page, selectPlacements+fmt.Sprintf(inPlaces, "AND uuid_send(id) > $3", ""), filter.RegionIDs, filter.CityIDs, last[:])
}

// pageThrough reads by cursor, which keeps memory flat.
func (t projectTable) pageThrough(ctx context.Context, page func([]project.Placement) error, statement string, args ...any) error {
	statement = "DECLARE pinsync_projects NO SCROLL CURSOR FOR " + statement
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
		WHERE p.id BETWEEN u.id AND u.id AND p.version = u.version
		RETURNING `+projectModel.columns,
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
