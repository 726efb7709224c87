package porttest

import (
	"context"
	"fmt"
	"testing"

	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

func findSelects(ctx context.Context, t *testing.T, f ProjectFixture) {
	// Region and city ids overlap, to show up a store that mixes them.
	a, b, c, d := placement(1, 1, 2), placement(2, 1, 3), placement(3, 2, 1), placement(4, 3, 4)
	b.Version, b.RegionName, b.CityName = 3, awkwardText, "Sochi"
	f.put(t, d, b, a, c)

	for _, test := range []struct {
		filter project.Filter
		rule   string
		want   []project.Placement
	}{
		{project.Filter{RegionIDs: []int64{1}}, "the projects of the region", []project.Placement{a, b}},
		{project.Filter{CityIDs: []int64{4, 1}}, "the projects of any of the cities", []project.Placement{c, d}},
		{
			project.Filter{RegionIDs: []int64{1}, CityIDs: []int64{2, 4}},
			"the projects that are in a region OR a city, each once",
			[]project.Placement{a, b, d},
		},
		{project.Filter{RegionIDs: []int64{404}, CityIDs: []int64{404}}, "nothing, since no project is there", nil},
		{project.Filter{}, "nothing, since the filter is empty", nil},
		{project.Filter{All: true}, "every project", []project.Placement{a, b, c, d}},
	} {
		commit(ctx, t, f.Store, func(ctx context.Context, tx ports.Tx) {
			equal(t, fmt.Sprintf("Find(%+v) must give %s", test.filter, test.rule), test.want, find(ctx, t, tx, test.filter))
		})
	}
}

func findAllTakesNoLock(ctx context.Context, t *testing.T, f ProjectFixture) {
	f.put(t, placement(1, 1, 1))
	found := 0
	err := f.Store.View(ctx, func(ctx context.Context, tx ports.Tx) error {
		return projectsOf(t, tx).Find(ctx, project.Filter{All: true}, func(page []project.Placement) error {
			found += len(page)
			return nil
		})
	})
	must(t, "Find with Filter.All runs in a read-only transaction, so it must not use FOR UPDATE", err)
	equal(t, "projects found in a view", 1, found)
}

func findStopsAtError(ctx context.Context, t *testing.T, f ProjectFixture) {
	f.put(t, placement(1, 1, 1), placement(2, 1, 1))
	commit(ctx, t, f.Store, func(ctx context.Context, tx ports.Tx) {
		pages := 0
		err := projectsOf(t, tx).Find(ctx, project.Filter{CityIDs: []int64{1}}, func([]project.Placement) error {
			pages++
			return errAbort
		})
		wantError(t, "Find, which must return or wrap the error of page,", err, errAbort)
		equal(t, "Find must not call page again after an error; calls", 1, pages)
	})
}

func findSurvivesRefreshes(ctx context.Context, t *testing.T, f ProjectFixture) {
	want := make([]project.Placement, 2_100)
	for i := range want {
		p := placement(i+1, 1, 1)
		f.put(t, p)
		_, want[i] = renamed(p, "New city")
	}

	given, events := map[project.ID]bool{}, 0
	commit(ctx, t, f.Store, func(ctx context.Context, tx ports.Tx) {
		projects := projectsOf(t, tx)
		err := projects.Find(ctx, project.Filter{CityIDs: []int64{1}}, func(page []project.Placement) error {
			refreshes := make([]project.Refresh, len(page))
			for i, p := range page {
				if given[p.ID] {
					return fmt.Errorf("project %s was given twice: page by id, which a refresh does not change", p.ID)
				}
				given[p.ID] = true
				refreshes[i], _ = renamed(p, "New city")
			}
			changed, err := projects.Refresh(ctx, refreshes)
			if err != nil {
				return fmt.Errorf("page could not call Refresh (close a query's rows before calling page): %w", err)
			}
			events += len(changed)
			return nil
		})
		must(t, "Find", err)
	})
	if len(given) != len(want) {
		t.Fatalf("Find gave %d of %d projects: page by id, which a refresh does not change", len(given), len(want))
	}
	equal(t, "Refresh must return one event for each project; events", len(want), events)
	f.want(ctx, t, "every project must have the new name and the next version", want...)
}
