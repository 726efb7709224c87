package porttest

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// ProjectRepository checks GetProject and PutProject, on a store that has the built-in table.
func ProjectRepository(t *testing.T, open func(t *testing.T) ports.ReplicaStore) {
	t.Helper()
	run(t, open, []rule[ports.ReplicaStore]{
		{"Save keeps and clears every field", saveKeepsFields},
		{"a missing project is the zero one", missingProjectIsZero},
		{"Save of another version is a conflict that spares the transaction", saveConflicts},
		{"Save is undone with its transaction", saveRollsBack},
		{"racing saves lose no edit", racingSavesLoseNothing},
		{"Refresh changes only the names and the version and the author", refreshKeepsTheRest},
	})
}

func fullProject(n int) project.Project {
	return project.Project{
		ID: numberedID(n), DeveloperID: numberedID(1000), Name: awkwardText,
		References: handbook.References{CountryID: 1, RegionID: 2, CityID: 3, CurrencyID: 1 << 40},
		RegionName: "Kuban", CityName: "Sochi",
		// Spelled as jsonb gives it back.
		Attributes: []byte(`{"note": "it's \"ours\" \\ ?", "floors": [9, 12]}`),
		UpdatedBy:  "user:7",
	}
}

// save stores p and checks what Save returns.
func save(ctx context.Context, t *testing.T, tx ports.Tx, p project.Project) project.Project {
	t.Helper()
	saved, upserted, err := tx.PutProject(ctx, p)
	must(t, "Save", err)
	checkNextVersion(t, p, saved, upserted)
	return saved
}

// checkNextVersion checks that got is p one version on, and upserted its event.
func checkNextVersion(t *testing.T, p, got project.Project, upserted event.Outgoing) {
	t.Helper()
	wantRecent(t, "UpdatedAt", got.UpdatedAt)
	if !got.UpdatedAt.After(p.UpdatedAt) {
		t.Errorf("UpdatedAt went from %s to %s, want it to rise", p.UpdatedAt, got.UpdatedAt)
	}
	p.Version, p.UpdatedAt = p.Version+1, got.UpdatedAt
	equal(t, "the project's next version", p, got)
	if len(upserted.Payload) == 0 {
		t.Error("the project's event has no payload")
	}
	equal(t, "the project's event", got.Upserted(upserted.Payload), upserted)
}

func get(ctx context.Context, t *testing.T, store ports.ReplicaStore, ids ...project.ID) (projects []project.Project) {
	t.Helper()
	view(ctx, t, store, func(ctx context.Context, tx ports.Tx) {
		for _, id := range ids {
			p, err := tx.GetProject(ctx, id)
			must(t, "GetProject", err)
			if p.Version > 0 {
				projects = append(projects, p)
			}
		}
	})
	return projects
}

func saveKeepsFields(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	p := fullProject(1)
	commit(ctx, t, store, func(ctx context.Context, tx ports.Tx) { p = save(ctx, t, tx, p) })
	equal(t, "Get", []project.Project{p}, get(ctx, t, store, p.ID))

	p = project.Project{
		ID: p.ID, DeveloperID: numberedID(1001), Name: "Bare", Version: p.Version, UpdatedAt: p.UpdatedAt,
		References: handbook.References{CountryID: 4, RegionID: 5, CityID: 6}, RegionName: "Tatarstan", CityName: "Kazan",
	}
	commit(ctx, t, store, func(ctx context.Context, tx ports.Tx) { p = save(ctx, t, tx, save(ctx, t, tx, p)) })
	equal(t, "Get", []project.Project{p}, get(ctx, t, store, p.ID))
}

func missingProjectIsZero(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	commit(ctx, t, store, func(ctx context.Context, tx ports.Tx) {
		save(ctx, t, tx, fullProject(1))
		got, err := tx.GetProject(ctx, numberedID(404))
		must(t, "GetProject", err)
		equal(t, "GetProject", project.Project{}, got)
	})
}

func saveConflicts(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	var p project.Project
	commit(ctx, t, store, func(ctx context.Context, tx ports.Tx) {
		p = save(ctx, t, tx, save(ctx, t, tx, fullProject(1)))
		anew, older, newer, missing := p, p, p, p
		anew.Version, older.Version, newer.Version, missing.ID = 0, 1, 3, numberedID(2)
		for what, wrong := range map[string]project.Project{
			"a new project with a stored id": anew, "an older version": older,
			"a newer version": newer, "a version of a missing project": missing,
		} {
			_, _, err := tx.PutProject(ctx, wrong)
			wantError(t, "Save of "+what, err, project.ErrVersionConflict)
		}
		p = save(ctx, t, tx, p)
	})
	equal(t, "Get", []project.Project{p}, get(ctx, t, store, p.ID, numberedID(2)))
}

func saveRollsBack(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	var p project.Project
	commit(ctx, t, store, func(ctx context.Context, tx ports.Tx) { p = save(ctx, t, tx, fullProject(1)) })
	abort(ctx, t, store, func(ctx context.Context, tx ports.Tx) {
		save(ctx, t, tx, p)
		save(ctx, t, tx, fullProject(2))
	})
	equal(t, "Get", []project.Project{p}, get(ctx, t, store, p.ID, numberedID(2)))
}

func racingSavesLoseNothing(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	first := fullProject(1)
	race(ctx, t, store, func(ctx context.Context, tx ports.Tx) error {
		p, err := tx.GetProject(ctx, first.ID)
		if err != nil {
			return err
		}
		if p.Version == 0 {
			p = first
		}
		p.CityID++
		_, _, err = tx.PutProject(ctx, p)
		if errors.Is(err, project.ErrVersionConflict) {
			return ports.ErrConflict
		}
		return err
	})
	first.Version, first.CityID = racers, first.CityID+racers
	got := get(ctx, t, store, first.ID)
	for i := range got {
		got[i].UpdatedAt = time.Time{}
	}
	equal(t, "the project after one edit by each racer", []project.Project{first}, got)
}

func refreshKeepsTheRest(ctx context.Context, t *testing.T, store ports.ReplicaStore) {
	var (
		p      project.Project
		events []event.Outgoing
	)
	commit(ctx, t, store, func(ctx context.Context, tx ports.Tx) {
		p = save(ctx, t, tx, fullProject(1))
		p.RegionName, p.CityName, p.UpdatedBy = "Krasnodar Krai", "Greater Sochi", project.SystemActor
		events = refresh(ctx, t, tx, project.Refresh{Placement: p.Placement()})
	})
	got := get(ctx, t, store, p.ID)
	if len(got) != 1 || len(events) != 1 {
		t.Fatalf("a refresh left %d projects and %d events, want one of each", len(got), len(events))
	}
	checkNextVersion(t, p, got[0], events[0])
}
