package acceptance

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/pin-chessboard/pinsync/adapters/jsoncodec"
	"github.com/pin-chessboard/pinsync/adapters/postgres"
	"github.com/pin-chessboard/pinsync/app"
	"github.com/pin-chessboard/pinsync/domain/event"
	"github.com/pin-chessboard/pinsync/domain/handbook"
	"github.com/pin-chessboard/pinsync/domain/project"
	"github.com/pin-chessboard/pinsync/ports"
)

// host saves projects through the library, beside a running binary.
type host struct {
	store    *postgres.Store
	projects *postgres.Projects
}

// host also fills the replica with a country, a region and cities 1 and 2.
func (s *site) host() host {
	db, err := postgres.Open(s.setting(postgresDSN))
	must(s.T, err)
	s.Cleanup(func() { must(s.T, db.Close()) })
	s.consume(record(countries, "1", `{"Id":1,"Name":"K","ReplicaVersion":1}`), region("Akmola", "2026-01-01T00:00:00Z"),
		city(1, "Old", 1), city(2, "Other", 1))
	projects := postgres.NewProjects(db, jsoncodec.EncodeProject, postgres.Config{})
	return host{postgres.NewStore(db, projects.In, postgres.Config{}), projects}
}

// edit creates or changes project n, and reads it again if it loses a race.
func (h host) edit(ctx context.Context, n int, change func(*project.Project)) error {
	for {
		id := uuid.MustParse(guid(n))
		stored, err := h.projects.Get(ctx, id)
		if err != nil {
			return err
		}
		fresh := project.Project{ID: id, DeveloperID: id, Name: "P", References: handbook.References{CountryID: 1, RegionID: 10, CityID: 1}}
		p := append(stored, fresh)[0]
		change(&p)
		err = h.store.Atomically(ctx, func(ctx context.Context, tx ports.Tx) error {
			_, err := app.SaveProject(ctx, tx, p, event.Trace{})
			return err
		})
		if !errors.Is(err, project.ErrVersionConflict) {
			return err
		}
	}
}

func moveTo(cityID int64) func(*project.Project) {
	return func(p *project.Project) { p.CityID = cityID }
}

func TestSaveChecksItsReferencesAgainstTheReplica(t *testing.T) {
	s := handbookSite(t)
	s.start()
	h := s.host()
	must(t, h.edit(t.Context(), 1, moveTo(2)))
	s.consume(record(cities, "2", `{"Id":2,"Name":"Other","IsArchived":true,"ReplicaVersion":2}`),
		record(cities, "3", `{"Id":3,"Name":"Elsewhere","RegionId":11,"ReplicaVersion":1}`))

	for cityID, want := range map[int64]error{2: handbook.ErrCityArchived, 3: handbook.ErrCityRegionMismatch, 4: handbook.ErrCityNotFound} {
		if err := h.edit(t.Context(), 2, moveTo(cityID)); !errors.Is(err, want) {
			t.Errorf("a new project in city %d: %v, want %v", cityID, err, want)
		}
	}
	must(t, h.edit(t.Context(), 1, func(p *project.Project) { p.Name = "May stay in an archived city" }))
	s.wantRows(allProjects, "Akmola|Other|2")
	s.wantVersionsInOrder(1)
	s.contains(s.run(0, "get", "project", guid(1)).Stdout, "May stay in an archived city")
}

func TestProjectSavedDuringARenameEndsWithTheNewName(t *testing.T) {
	t.Parallel()
	for _, first := range []string{"the save", "the rename"} {
		t.Run(first+" comes first", func(t *testing.T) {
			s := handbookSite(t)
			s.start()
			h := s.host()
			must(t, h.edit(t.Context(), 1, moveTo(2)))
			s.addProjects(3, 3, 1, "Old")
			s.trigger("INSERT ON pinsync_outbox", waitAtGate)
			open := s.closeGate()

			var saves errgroup.Group
			steps := []func(){
				func() {
					saves.Go(func() error { return h.edit(t.Context(), 1, moveTo(1)) })
					saves.Go(func() error { return h.edit(t.Context(), 2, moveTo(1)) })
				},
				func() { s.produce(city(1, "New", 2)) },
			}
			waiting := []string{"2", "3"}
			if first == "the rename" {
				steps[0], steps[1], waiting[0] = steps[1], steps[0], "1"
			}
			for i, step := range steps {
				step()
				s.awaitRows(countWaiting, waiting[i])
			}
			open()
			must(t, saves.Wait())
			s.awaitCommitted(cities)
			s.wantRows("SELECT city_name FROM projects", "New", "New", "New")
		})
	}
}

func TestRegionAndCityRenamedOnTwoInstancesWhileUsersEdit(t *testing.T) {
	const renames, projectCount = 15, 20
	s := handbookSite(t)
	s.set("PINSYNC_HANDBOOK_CONCURRENCY=1") // so that only the instances race
	s.start()
	s.start()
	h := s.host()
	s.awaitMembers(cities, 2)

	var (
		users errgroup.Group
		done  atomic.Bool
		edits atomic.Int64
	)
	for user := range uint64(3) {
		random := rand.New(rand.NewPCG(1, user))
		users.Go(func() (err error) {
			for ; err == nil && !done.Load(); edits.Add(1) {
				err = h.edit(t.Context(), 1+random.IntN(projectCount), func(p *project.Project) {
					p.Name, p.CityID = p.Name+"+", 1+random.Int64N(2)
				})
			}
			return err
		})
	}
	for n := 2; n <= renames; n++ {
		at := time.Date(2026, 1, n, 0, 0, 0, 0, time.UTC).Format(time.RFC3339)
		s.consume(region(fmt.Sprint("R", n), at), city(1, fmt.Sprint("C", n), n), city(2, fmt.Sprint("C", n), n))
	}
	done.Store(true)
	must(t, users.Wait())

	s.wantRows("SELECT DISTINCT region_name, city_name FROM projects", fmt.Sprintf("R%d|C%[1]d", renames))
	s.wantRows("SELECT sum(length(name) - 1) FROM projects", fmt.Sprint(edits.Load()))
	s.wantVersionsInOrder(1)
	equal(t, "letters", s.end(letters), 0)
}
