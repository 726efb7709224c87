package postgres

import (
	"context"
	"fmt"

	"github.com/pin-chessboard/pinsync/domain/project"
)

// projectPage is how many projects, with their events, a refresh holds at a time.
const projectPage = 2000

// projectTable is what the built-in table and a mapped one share: all of a name
// refresh but its payloads.
type projectTable struct {
	session
	spec ProjectSpec
	// triggers says whose planner settings the table's triggers run under.
	triggers author
}

// Find locks the projects in one pass by id, so that two refreshes cannot
// deadlock and none can lose to an edit. Most places have less than a page of
// them, which takes one statement.
func (t projectTable) Find(ctx context.Context, filter project.Filter, page func([]project.Placement) error) error {
	c, all := t.spec.Columns, t.spec.selectPlacements()
	if filter.All {
		return t.pageThrough(ctx, page, all)
	}
	inPlaces := all + " WHERE (" + among(c.RegionID, "$1") + " OR " + among(c.CityID, "$2") + ")"
	// Ordering by the id's bytes is ordering by id, but does not tempt the planner
	// into walking the whole primary key.
	idBytes := "uuid_send(p." + quote(c.ID) + ")"
	locked := " ORDER BY " + idBytes + " FOR NO KEY UPDATE"

	first, err := query(ctx, t.session, placementFields, inPlaces+locked+" LIMIT $3", filter.RegionIDs, filter.CityIDs, projectPage)
	if err != nil || len(first) == 0 {
		return err
	}
	last := first[len(first)-1].ID
	if err := page(first); err != nil || len(first) < projectPage {
		return err
	}
	return t.pageThrough(ctx, page, inPlaces+" AND "+idBytes+" > $3"+locked, filter.RegionIDs, filter.CityIDs, last[:])
}

// among compares as bigint, so that an id too large for the column merely matches nothing.
func among(name, ids string) string {
	if name == "" {
		return "false AND " + ids + "::bigint[] IS NULL" // The server needs every parameter's type.
	}
	return "p." + quote(name) + " = ANY(" + ids + "::bigint[])"
}

func (s ProjectSpec) selectPlacements() string {
	c := s.Columns
	return fmt.Sprintf("SELECT p.%s, %s, %s, %s, %s, %s FROM %s", quote(c.ID), integerOf(c.Version),
		integerOf(c.RegionID), textOf(c.RegionName), integerOf(c.CityID), textOf(c.CityName), s.from(s.Table))
}

func integerOf(name string) string { return valueOr(name, "0") + "::bigint" }
func textOf(name string) string    { return valueOr(name, "''") + "::text" }

// valueOr reads zero for a NULL, and for a column that the table lacks.
func valueOr(name, zero string) string {
	if name == "" {
		return zero
	}
	return "coalesce(p." + quote(name) + ", " + zero + ")"
}

func placementFields(p *project.Placement) []any {
	return []any{&p.ID, &p.Version, &p.RegionID, &p.RegionName, &p.CityID, &p.CityName}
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
