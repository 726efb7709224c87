package memory_test

import (
	"context"
	"errors"
	"testing"

	"github.com/google/uuid"

	"github.com/pin-chessboard/pinsync/adapters/memory"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports/porttest"
)

type site struct {
	project.Placement
	Gone bool
}

func newSites() *memory.MappedProjects[site] {
	return memory.NewMappedProjects(memory.ProjectSpec[site]{
		Placement: func(s site) project.Placement { return s.Placement },
		Refresh:   func(s *site, to project.Placement) { s.Placement = to },
		Deleted:   func(s site) bool { return s.Gone },
	})
}

func TestMappedProjects(t *testing.T) {
	open := func(t *testing.T) porttest.ProjectFixture {
		t.Helper()
		sites := newSites()
		store := memory.NewStore(sites.In)
		return porttest.ProjectFixture{Store: store, Put: func(p project.Placement) error {
			return store.RunInTx(t.Context(), func(_ context.Context, tx *memory.Tx) error {
				sites.Put(tx, site{Placement: p})
				return nil
			})
		}}
	}
	porttest.ProjectStore(t, open)
	porttest.ProjectEvents(t, open)
}

func TestADeletedProjectIsNeitherFoundNorRefreshedNorPublished(t *testing.T) {
	sites := newSites()
	gone := site{project.Placement{ID: uuid.New(), Version: 1, CityID: 7}, true}
	err := memory.NewStore(sites.In).RunInTx(t.Context(), func(ctx context.Context, tx *memory.Tx) error {
		sites.Put(tx, gone)
		if _, err := tx.ProjectEvent(ctx, gone.ID); !errors.Is(err, project.ErrNotFound) {
			t.Errorf("ProjectEvent gave %v", err)
		}
		if events, err := tx.Projects().Refresh(ctx, []project.Refresh{{Placement: gone.Placement}}); len(events) > 0 || err != nil {
			t.Errorf("Refresh gave %v, %v", events, err)
		}
		if row, found := sites.Get(tx, gone.ID); row != gone || !found {
			t.Errorf("Get gave %v, %t", row, found)
		}
		return tx.Projects().Find(ctx, project.Filter{All: true}, func([]project.Placement) error { return errors.New("it was found") })
	})
	if err != nil {
		t.Error(err)
	}
}
