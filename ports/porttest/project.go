package porttest

import (
	"context"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// ProjectFixture is an empty project table under test.
type ProjectFixture struct {
	// Store lends out the table through Tx.Projects.
	Store ports.ReplicaStore
	// Put creates and commits a project with exactly this id, version, place and
	// names. Its other fields are the fixture's to choose.
	Put func(project.Placement) error
}

// ProjectStore checks a ports.ProjectStore, such as a host's own.
func ProjectStore(t *testing.T, open func(t *testing.T) ProjectFixture) {
	t.Helper()
	run(t, open, []rule[ProjectFixture]{
		{"Find selects by region or city or all", findSelects},
		{"Find of all takes no lock", findAllTakesNoLock},
		{"Find stops at the error of a page", findStopsAtError},
		{"Find gives thousands of projects once while they are refreshed", findSurvivesRefreshes},

		{"Refresh sets the names and the next version", refreshSetsNames},
		{"Refresh leaves out a project at another version", refreshSkipsConflicts},
		{"each refresh has one event with a later time", refreshEventsRise},
		{"Refresh is undone with its transaction or attempt", refreshRollsBack},
		{"racing refreshes lose no version", racingRefreshesLoseNothing},
	})
}

// numberedID returns ids that rise with n.
func numberedID(n int) uuid.UUID {
	id := uuid.UUID{6: 0x40, 8: 0x80}
	binary.BigEndian.PutUint32(id[12:], uint32(n)) //nolint:gosec // n is a small count.
	return id
}

func compareIDs(a, b uuid.UUID) int { return slices.Compare(a[:], b[:]) }

func placement(n int, regionID, cityID int64) project.Placement {
	return project.Placement{
		ID: numberedID(n), Version: 1,
		RegionID: regionID, RegionName: "Old region",
		CityID: cityID, CityName: "Old city",
	}
}

func (f ProjectFixture) put(t *testing.T, placements ...project.Placement) {
	t.Helper()
	for _, p := range placements {
		must(t, "the fixture's Put", f.Put(p))
	}
}

// want checks that the table holds these projects, in id order, and no other.
func (f ProjectFixture) want(ctx context.Context, t *testing.T, why string, want ...project.Placement) {
	t.Helper()
	commit(ctx, t, f.Store, func(ctx context.Context, tx ports.Tx) {
		equal(t, why, want, find(ctx, t, tx, project.Filter{All: true}))
	})
}

func projectsOf(t *testing.T, tx ports.Tx) ports.ProjectStore {
	t.Helper()
	projects := tx.Projects()
	if projects == nil {
		t.Fatal("Tx.Projects returned nil: give the replica store your project store's factory")
	}
	return projects
}

// find returns what filter selects, sorted by id, since Find promises no order.
func find(ctx context.Context, t *testing.T, tx ports.Tx, filter project.Filter) []project.Placement {
	t.Helper()
	var found []project.Placement
	must(t, "Find", projectsOf(t, tx).Find(ctx, filter, func(page []project.Placement) error {
		found = append(found, page...)
		return nil
	}))
	slices.SortFunc(found, func(a, b project.Placement) int { return compareIDs(a.ID, b.ID) })
	return found
}

// refresh returns the events sorted by project, since Refresh promises no order.
func refresh(ctx context.Context, t *testing.T, tx ports.Tx, refreshes ...project.Refresh) []event.Outgoing {
	t.Helper()
	events, err := projectsOf(t, tx).Refresh(ctx, refreshes)
	must(t, "Refresh", err)
	slices.SortFunc(events, func(a, b event.Outgoing) int { return compareIDs(a.AggregateID, b.AggregateID) })
	return events
}

// renamed returns the refresh that renames the city of p, and what p then becomes.
func renamed(p project.Placement, cityName string) (project.Refresh, project.Placement) {
	p.CityName = cityName
	refresh := project.Refresh{Placement: p}
	p.Version++
	return refresh, p
}
